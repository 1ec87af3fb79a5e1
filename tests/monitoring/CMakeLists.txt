add_executable(monitoring_test monitoring_test.cpp)
target_link_libraries(monitoring_test PRIVATE faro::core faro_test_support
                      nlohmann_json::nlohmann_json GTest::gtest_main)
add_dependencies(monitoring_test faro)
gtest_discover_tests(monitoring_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                     TEST_PREFIX monitoring. TEST_FILTER -HistoryServer.*)
add_test(NAME monitoring.HistoryServer COMMAND monitoring_test --gtest_filter=HistoryServer.*)
set_tests_properties(monitoring.HistoryServer PROPERTIES LABELS interop
                     SKIP_REGULAR_EXPRESSION "SPARK_HOME is not set")
