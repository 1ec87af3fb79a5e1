faro_test(cli)
add_dependencies(cli_test faro)
# Only the tests of `faro inspect` load it, and TSan leaves those out.
if(NOT FARO_SANITIZE STREQUAL "thread")
  add_dependencies(cli_test example_registrator)
endif()
