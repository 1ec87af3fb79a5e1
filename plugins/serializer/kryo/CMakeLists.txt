faro_plugin(kryo faro_jvm)
