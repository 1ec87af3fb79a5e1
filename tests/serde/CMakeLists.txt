faro_test(serde faro::serde)
add_dependencies(serde_test faro_plugins)
