faro_test(cluster)
faro_link_internals(cluster_test core)
add_dependencies(cluster_test faro)
