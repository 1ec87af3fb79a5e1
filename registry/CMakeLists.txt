faro_layer(registry PUBLIC faro::base PRIVATE ${CMAKE_DL_LIBS})

# What a plugin in C++ links. It has no part of the host in it.
file(GLOB kit_sources CONFIGURE_DEPENDS kit/*.cpp)
add_library(faro_kit STATIC ${kit_sources})
add_library(faro::kit ALIAS faro_kit)
target_include_directories(faro_kit PUBLIC include)
target_link_libraries(faro_kit PUBLIC faro_base_static PRIVATE fmt::fmt)
