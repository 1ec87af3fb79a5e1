pkg_check_modules(zmq REQUIRED IMPORTED_TARGET GLOBAL libzmq>=4.3)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)

faro_layer(net PUBLIC faro::base PRIVATE PkgConfig::zmq PkgConfig::sodium Threads::Threads)
faro_messages(faro_net src/net.capnp)
