faro_test(files faro::core nlohmann_json::nlohmann_json)
add_dependencies(files_test faro)
