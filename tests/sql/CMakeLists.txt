if(NOT FARO_DUCKDB)
  return()
endif()

faro_test(sql)
faro_link_internals(sql_test sql)
add_dependencies(sql_test faro)
