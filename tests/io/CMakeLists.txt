faro_test(io faro::core nlohmann_json::nlohmann_json)
# No library exports it.
target_sources(io_test PRIVATE ${PROJECT_SOURCE_DIR}/io/src/text/line_buffer.cpp)
target_include_directories(io_test PRIVATE ${PROJECT_SOURCE_DIR}/io/src)
add_dependencies(io_test faro)
