faro_benchmark(core faro::core)
add_dependencies(core_bench faro_plugins)
