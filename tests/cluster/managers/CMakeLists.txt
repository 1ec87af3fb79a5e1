# One test is one cluster, since those are slow to start, and holds all its cases.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(managers_test ${sources})
target_link_libraries(managers_test PRIVATE faro::core faro_test_support)
faro_module(managers_codec ${PROJECT_BINARY_DIR}/tests/plugins/managers
            ${PROJECT_SOURCE_DIR}/examples/codec/rle.c)
add_dependencies(managers_test faro managers_codec)

function(manager_test manager suite)
  add_test(NAME cluster.managers.${manager}
           COMMAND ${PROJECT_SOURCE_DIR}/scripts/with-cluster ${manager}
           ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:managers_test>
           --gtest_filter=Cluster.*:${suite}.*)
  set_tests_properties(cluster.managers.${manager} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()
manager_test(slurm Slurm)
if(FARO_SPARK_FOUND)
  manager_test(spark Spark)
  set_tests_properties(cluster.managers.spark PROPERTIES LABELS interop)
endif()
