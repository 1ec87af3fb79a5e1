pkg_check_modules(lzf REQUIRED IMPORTED_TARGET GLOBAL liblzf)
faro_plugin(lzf PkgConfig::lzf)
target_include_directories(faro_plugin_lzf PRIVATE ..)
