faro_test(recovery faro::core)
add_dependencies(recovery_test faro_plugins)
target_include_directories(recovery_test PRIVATE ${PROJECT_SOURCE_DIR})
