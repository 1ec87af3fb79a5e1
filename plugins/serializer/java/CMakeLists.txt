faro_plugin(java)
target_compile_options(faro_plugin_java PRIVATE $<$<CONFIG:Release>:-O2>)
