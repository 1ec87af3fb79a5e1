faro_layer(registry PUBLIC faro::base PRIVATE ${CMAKE_DL_LIBS})

# The JVM's model of data, compiled once for both the host and the kit.
file(GLOB jvm_sources CONFIGURE_DEPENDS kit/jvm/*.cpp)
add_library(faro_kit_jvm OBJECT ${jvm_sources})
target_include_directories(faro_kit_jvm PRIVATE include ${PROJECT_SOURCE_DIR}/base/include)
target_compile_options(faro_kit_jvm PRIVATE $<$<CONFIG:Release>:-O2>)
faro_hide(faro_kit_jvm)
target_sources(faro_registry PRIVATE $<TARGET_OBJECTS:faro_kit_jvm>)

# What a plugin in C++ links. It has no part of the host in it.
file(GLOB kit_sources CONFIGURE_DEPENDS kit/*.cpp)
add_library(faro_kit STATIC ${kit_sources} $<TARGET_OBJECTS:faro_kit_jvm>)
add_library(faro::kit ALIAS faro_kit)
target_include_directories(faro_kit PUBLIC include)
# A registrator describes its classes with templates from there.
target_include_directories(faro_kit INTERFACE ${PROJECT_SOURCE_DIR}/serde/include)
faro_hide(faro_kit)
target_link_libraries(faro_kit PUBLIC faro_base_static PRIVATE fmt::fmt)
