if(FARO_DUCKDB)
  faro_benchmark(records faro::sql)
  add_dependencies(records_bench faro_plugins)
endif()
