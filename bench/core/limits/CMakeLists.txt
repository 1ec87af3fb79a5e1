faro_benchmark(limits faro::serde)
add_dependencies(limits_bench faro generate)
