faro_test(net faro::net PkgConfig::zmq)
# To play a peer that knows the secret and breaks the protocol.
target_include_directories(net_test PRIVATE ${PROJECT_SOURCE_DIR}/net/src)
