add_executable(hdfs_read hdfs_read.cpp)
target_link_libraries(hdfs_read PRIVATE faro::io)
add_dependencies(hdfs_read faro)
