faro_test(cli)
add_dependencies(cli_test faro)
