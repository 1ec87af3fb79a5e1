faro_plugin(packed)
# Without this, the speed of the short loops changes with where the linker happens to put them.
target_compile_options(faro_plugin_packed PRIVATE -falign-loops=32)
