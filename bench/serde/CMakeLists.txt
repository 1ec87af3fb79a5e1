faro_benchmark(serde faro::serde)
add_dependencies(serde_bench faro_plugins)
