faro_test(examples)
add_dependencies(examples_test kmeans late_flights)
