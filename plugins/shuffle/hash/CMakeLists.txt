faro_plugin(hash)
