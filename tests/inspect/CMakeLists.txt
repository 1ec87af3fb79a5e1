faro_test(inspect)
add_dependencies(inspect_test faro example_registrator)
