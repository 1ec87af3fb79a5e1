# The JNI library holds a private copy of what it uses of faro, and exports only its entry points.
add_library(faro_spark_layers STATIC)
foreach(layer IN ITEMS base registry serde net shuffle)
  target_sources(faro_spark_layers PRIVATE $<TARGET_OBJECTS:faro_${layer}>)
  target_include_directories(faro_spark_layers PUBLIC ${PROJECT_SOURCE_DIR}/${layer}/include)
endforeach()
set_target_properties(faro_spark_layers PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(
  faro_spark_layers PRIVATE fmt::fmt spdlog::spdlog simdjson::simdjson PkgConfig::isal PkgConfig::zmq
                            PkgConfig::sodium CapnProto::capnp Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS jni/*.cpp)
add_library(faro_jni MODULE ${sources})
target_include_directories(faro_jni SYSTEM PRIVATE ${FARO_JNI_INCLUDE} ${FARO_JNI_INCLUDE}/linux)
target_link_libraries(faro_jni PRIVATE faro_spark_layers)
target_link_options(faro_jni PRIVATE LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/jni/exports.map)
set_target_properties(faro_jni PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(plugins lz4 lzf none snappy zstd sort)
list(TRANSFORM plugins REPLACE .+ "$<TARGET_FILE:faro_plugin_\\0>" OUTPUT_VARIABLE plugin_files)
list(JOIN plugins ".so\n" names)
file(GENERATE OUTPUT plugins.txt CONTENT "${names}.so\n")

faro_jar(faro_spark ${FARO_SPARK_JAR}
         FILES $<TARGET_FILE:faro_jni> ${plugin_files} ${CMAKE_CURRENT_BINARY_DIR}/plugins.txt)
