faro_plugin(packed)
