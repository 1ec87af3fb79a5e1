faro_plugin(snappy PkgConfig::snappy)
target_include_directories(faro_plugin_snappy PRIVATE ..)
