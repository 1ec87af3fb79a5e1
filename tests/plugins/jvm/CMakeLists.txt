# Other tests load it too, as tests/plugins/example/registrator.so in the build tree.
faro_module(example_registrator ${PROJECT_BINARY_DIR}/tests/plugins/example
            ${PROJECT_SOURCE_DIR}/examples/registrator/registrator.cpp)
set_target_properties(example_registrator PROPERTIES OUTPUT_NAME registrator)
target_include_directories(example_registrator PRIVATE ${PROJECT_SOURCE_DIR}/serde/include)
