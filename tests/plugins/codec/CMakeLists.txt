faro_test(codec faro::serde)
add_dependencies(codec_test faro_plugins)
