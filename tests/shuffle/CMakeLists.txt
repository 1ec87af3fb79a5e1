# The kit is for a codec of its own.
faro_test(shuffle faro::shuffle faro::kit nlohmann_json::nlohmann_json)
add_dependencies(shuffle_test faro_plugins)
