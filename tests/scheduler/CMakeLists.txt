faro_test(scheduler faro::core)
target_include_directories(scheduler_test PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
