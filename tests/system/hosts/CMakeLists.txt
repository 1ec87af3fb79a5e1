add_executable(hosts_job job.cpp)
target_link_libraries(hosts_job PRIVATE faro::core)
add_dependencies(hosts_job faro_plugins)

add_test(NAME system.hosts.partition
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/partition_test.sh $<TARGET_FILE:hosts_job>)
set_tests_properties(system.hosts.partition PROPERTIES LABELS interop SKIP_RETURN_CODE 77
                     TIMEOUT 900)
