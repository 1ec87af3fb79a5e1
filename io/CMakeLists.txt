faro_layer(io PUBLIC faro::shuffle
           PRIVATE BZip2::BZip2 PkgConfig::isal PkgConfig::lz4 PkgConfig::snappy PkgConfig::zstd)
