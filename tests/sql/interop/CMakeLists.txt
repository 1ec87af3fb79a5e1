if(NOT FARO_DUCKDB)
  return()
endif()

# One test, and not one for each of GoogleTest's, so that they share a run of the JVM.
add_executable(sql_interop_test interop_test.cpp)
target_link_libraries(sql_interop_test PRIVATE faro_test_support GTest::gtest_main)
target_compile_definitions(sql_interop_test PRIVATE FARO_HAS_ORC=$<TARGET_EXISTS:faro_orc>)
faro_link_internals(sql_interop_test sql)
add_dependencies(sql_interop_test faro_plugins)
add_test(NAME sql.interop COMMAND sql_interop_test)
set_tests_properties(sql.interop PROPERTIES LABELS interop
                     SKIP_REGULAR_EXPRESSION "SPARK_HOME is not set")
