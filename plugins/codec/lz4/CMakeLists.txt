faro_plugin(lz4 PkgConfig::lz4 PkgConfig::xxhash)
target_include_directories(faro_plugin_lz4 PRIVATE ..)
# SSE2 cannot multiply 32-bit lanes, so a vectorized XXH32 is far slower than the plain one.
target_compile_options(faro_plugin_lz4 PRIVATE -fno-tree-vectorize -fno-tree-slp-vectorize)
