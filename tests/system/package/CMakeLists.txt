# Each script uses what `all` builds, from a folder outside the checkout.
set(environment CMAKE=${CMAKE_COMMAND} CPACK=${CMAKE_CPACK_COMMAND} CC=${CMAKE_C_COMPILER}
                CXX=${CMAKE_CXX_COMPILER} BUILD=${PROJECT_BINARY_DIR} LIBDIR=${CMAKE_INSTALL_LIBDIR}
                CONFIG=$<CONFIG> FARO_WERROR=${FARO_WERROR} FARO_DUCKDB=${FARO_DUCKDB})
foreach(name IN ITEMS deb exports fetch_content find_package pkg_config)
  add_test(NAME system.package.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh)
  set_tests_properties(system.package.${name} PROPERTIES LABELS interop
                       ENVIRONMENT "${environment}" TIMEOUT 900)
endforeach()
