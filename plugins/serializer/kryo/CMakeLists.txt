faro_plugin(kryo)
target_compile_options(faro_plugin_kryo PRIVATE $<$<CONFIG:Release>:-O2>)
