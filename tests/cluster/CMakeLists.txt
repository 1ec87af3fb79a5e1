faro_test(launch)
faro_link_internals(launch_test core)
add_dependencies(launch_test faro)
