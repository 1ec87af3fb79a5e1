faro_plugin(java faro_jvm)
