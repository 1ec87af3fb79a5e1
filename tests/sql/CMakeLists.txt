if(NOT FARO_DUCKDB)
  return()
endif()

faro_test(sql)
faro_link_internals(sql_test sql)
add_dependencies(sql_test faro)
add_dependencies(sql_test faro_plugins)
set_source_files_properties(orc_and_avro_test.cpp PROPERTIES
                            COMPILE_DEFINITIONS FARO_HAS_ORC=$<TARGET_EXISTS:faro_orc>)
