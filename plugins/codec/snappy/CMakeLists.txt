pkg_check_modules(snappy REQUIRED IMPORTED_TARGET GLOBAL snappy)
faro_plugin(snappy PkgConfig::snappy)
target_include_directories(faro_plugin_snappy PRIVATE ..)
