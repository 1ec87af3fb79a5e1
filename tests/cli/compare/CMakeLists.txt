faro_test(compare faro::shuffle nlohmann_json::nlohmann_json)
# The advice is tested on given figures.
target_sources(compare_test PRIVATE ${PROJECT_SOURCE_DIR}/cli/src/compare/advice.cpp)
target_include_directories(compare_test PRIVATE ${PROJECT_SOURCE_DIR}/cli/src)

set(folder ${PROJECT_BINARY_DIR}/tests/plugins/compare)
faro_module(compare_rle ${folder} ${PROJECT_SOURCE_DIR}/examples/codec/rle.c)
faro_module(compare_lossy ${folder} plugins/lossy.c)
add_dependencies(compare_test faro compare_rle compare_lossy)
