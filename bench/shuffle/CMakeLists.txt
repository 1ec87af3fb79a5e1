faro_benchmark(shuffle faro::shuffle)
add_dependencies(shuffle_bench faro_plugins)
