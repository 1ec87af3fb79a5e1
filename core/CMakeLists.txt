faro_layer(core PUBLIC faro::io faro::cluster PRIVATE nlohmann_json::nlohmann_json)
# A driver knows its executors by their build id.
target_link_options(faro_core INTERFACE LINKER:--build-id)
faro_messages(faro_core src/protocol/control.capnp)
