# One test is one cluster, since those are slow to start, and holds all its cases.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(clusters_test ${sources})
target_link_libraries(clusters_test PRIVATE faro::core faro_test_support)
faro_module(clusters_codec ${PROJECT_BINARY_DIR}/tests/plugins/clusters
            ${PROJECT_SOURCE_DIR}/examples/codec/rle.c)
add_dependencies(clusters_test faro clusters_codec)

function(cluster_test manager suite)
  add_test(NAME clusters.${manager} COMMAND ${PROJECT_SOURCE_DIR}/scripts/with-cluster ${manager}
           ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:clusters_test>
           --gtest_filter=Cluster.*:${suite}.*)
  set_tests_properties(clusters.${manager} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()
cluster_test(slurm Slurm)
if(FARO_SPARK_FOUND)
  cluster_test(spark Spark)
  set_tests_properties(clusters.spark PROPERTIES LABELS interop)
endif()
