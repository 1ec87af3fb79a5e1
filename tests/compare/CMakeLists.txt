faro_test(compare nlohmann_json::nlohmann_json)

set(folder ${PROJECT_BINARY_DIR}/tests/plugins/compare)
faro_module(compare_rle ${folder} ${PROJECT_SOURCE_DIR}/examples/codec/rle.c)
faro_module(compare_lossy ${folder} plugins/lossy.c)
add_dependencies(compare_test faro compare_rle compare_lossy)
