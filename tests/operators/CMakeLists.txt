faro_test(operators faro::core)
add_dependencies(operators_test faro_plugins)
