if(NOT FARO_DUCKDB)
  return()
endif()

# One test, so that the examples and the random expressions share a run of the JVM.
add_executable(function_probe probe.cpp)
target_link_libraries(function_probe PRIVATE faro_test_support)
faro_link_internals(function_probe sql)
add_test(NAME sql.functions COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:function_probe>)
set_tests_properties(sql.functions PROPERTIES LABELS interop SKIP_RETURN_CODE 77 TIMEOUT 600)
