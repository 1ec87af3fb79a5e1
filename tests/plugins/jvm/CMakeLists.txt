# Other tests load it too, as tests/plugins/example/registrator.so in the build tree.
faro_module(example_registrator ${PROJECT_BINARY_DIR}/tests/plugins/example
            ${PROJECT_SOURCE_DIR}/examples/registrator/registrator.cpp)
set_target_properties(example_registrator PROPERTIES OUTPUT_NAME registrator)

faro_test(jvm faro::serde)
add_dependencies(jvm_test faro example_registrator)
target_compile_definitions(jvm_test PRIVATE FARO_CXX="${CMAKE_CXX_COMPILER}")
