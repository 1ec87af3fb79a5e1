faro_layer(serde PUBLIC faro::registry)

# The JVM's object model, of which plugins link a private copy. It must not wait for this layer's
# library, since in a subproject that waits for the plugins.
file(GLOB jvm_sources CONFIGURE_DEPENDS src/jvm/*.cpp)
add_library(faro_jvm STATIC ${jvm_sources})
set_target_properties(faro_jvm PROPERTIES EXPORT_NAME jvm)
faro_hide(faro_jvm)
target_include_directories(faro_jvm PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           PRIVATE src ${PROJECT_SOURCE_DIR}/registry/include)
target_link_libraries(faro_jvm PUBLIC faro_base_static PRIVATE fmt::fmt)

# A registrator links only the kit. It describes its classes with this layer's templates, and a
# field that is a Value needs the object model.
target_link_libraries(faro_kit INTERFACE faro_jvm)
