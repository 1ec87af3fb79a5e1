faro_test(files faro::core nlohmann_json::nlohmann_json)
# No library exports it.
target_sources(files_test PRIVATE ${PROJECT_SOURCE_DIR}/core/src/text/line_buffer.cpp)
target_include_directories(files_test PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
add_dependencies(files_test faro)
