faro_test(cluster)
faro_link_internals(cluster_test cluster)
add_dependencies(cluster_test faro)
