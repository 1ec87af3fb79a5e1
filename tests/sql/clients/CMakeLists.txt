if(NOT FARO_DUCKDB)
  return()
endif()

# These use the shell and the server from outside, as their users do.
faro_test(sql_clients)
add_dependencies(sql_clients_test faro)
