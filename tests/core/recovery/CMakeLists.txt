faro_test(recovery faro::core)
add_dependencies(recovery_test faro_plugins)
