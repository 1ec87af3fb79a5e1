# This suite needs Spark, so it is added below with a label.
list(APPEND left_out HistoryServer.*)
faro_test(core faro_test_model nlohmann_json::nlohmann_json)
add_dependencies(core_test faro)

add_test(NAME core.HistoryServer COMMAND core_test --gtest_filter=HistoryServer.*)
set_tests_properties(core.HistoryServer PROPERTIES LABELS interop
                     SKIP_REGULAR_EXPRESSION "SPARK_HOME is not set")
