if(NOT FARO_DUCKDB)
  return()
endif()

faro_test(spread)
faro_link_internals(spread_test sql)
target_sources(spread_test PRIVATE ${PROJECT_SOURCE_DIR}/tests/system/campaign/faults.cpp)
add_dependencies(spread_test faro_plugins)
