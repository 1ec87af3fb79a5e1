faro_benchmark(net faro::net)
