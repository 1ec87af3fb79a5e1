faro_plugin(none)
