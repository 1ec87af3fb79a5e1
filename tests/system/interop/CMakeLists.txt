# One test, and not one for each of GoogleTest's, so that they share a run of the JVM.
add_executable(interop_test interop_test.cpp)
target_link_libraries(interop_test PRIVATE faro::shuffle faro_test_support GTest::gtest_main)
add_dependencies(interop_test faro)
add_test(NAME system.interop COMMAND interop_test)
set_tests_properties(system.interop PROPERTIES LABELS interop
                     SKIP_REGULAR_EXPRESSION "SPARK_HOME is not set")
