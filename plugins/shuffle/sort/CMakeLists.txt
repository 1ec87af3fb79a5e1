faro_plugin(sort)
