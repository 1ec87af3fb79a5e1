faro_plugin(capnp CapnProto::capnp)
