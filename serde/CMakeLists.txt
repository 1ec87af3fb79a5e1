faro_layer(serde PUBLIC faro::registry)

# The JVM's object model. It is compiled once, with this layer, and plugins link a private copy.
add_library(faro_jvm STATIC "$<FILTER:$<TARGET_OBJECTS:faro_serde>,INCLUDE,jvm[/_][^/]*$>")
set_target_properties(faro_jvm PROPERTIES LINKER_LANGUAGE CXX EXPORT_NAME jvm)
target_include_directories(faro_jvm INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(faro_jvm INTERFACE faro_base_static)

# A registrator links only the kit. It describes its classes with this layer's templates, and a
# field that is a Value needs the object model.
target_link_libraries(faro_kit INTERFACE faro_jvm)
