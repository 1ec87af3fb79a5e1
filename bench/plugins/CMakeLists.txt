faro_benchmark(codec faro::serde PkgConfig::lz4 PkgConfig::snappy PkgConfig::zstd PkgConfig::lzf
               PkgConfig::xxhash)
add_dependencies(codec_bench faro_plugins)
