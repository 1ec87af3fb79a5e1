if(NOT FARO_SPARK_FOUND)
  return()
endif()
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_executable(hdfs_jobs hdfs_jobs.cpp)
target_link_libraries(hdfs_jobs PRIVATE faro::core)
add_dependencies(hdfs_jobs faro faro_spark)

# .ci/long has faults_test.py.
add_test(NAME plugins.hdfs
         COMMAND ${PROJECT_SOURCE_DIR}/scripts/with-cluster hadoop ${Python3_EXECUTABLE} -B
                 ${CMAKE_CURRENT_SOURCE_DIR}/quick_test.py)
set_tests_properties(plugins.hdfs PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS interop
                     ENVIRONMENT FARO_BUILD=${PROJECT_BINARY_DIR})
