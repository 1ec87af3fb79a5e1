faro_test(process faro::core)
add_dependencies(process_test faro)
