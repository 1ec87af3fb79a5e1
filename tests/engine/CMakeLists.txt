faro_test(engine faro::core)
add_dependencies(engine_test faro_plugins)
