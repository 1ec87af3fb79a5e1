pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)
faro_plugin(zstd PkgConfig::zstd)
target_include_directories(faro_plugin_zstd PRIVATE ..)
