faro_plugin(zstd PkgConfig::zstd)
target_include_directories(faro_plugin_zstd PRIVATE ..)
