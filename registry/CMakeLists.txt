faro_layer(registry PUBLIC faro::base PRIVATE ${CMAKE_DL_LIBS})

# What a plugin in C links: only headers.
set(headers $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
add_library(faro_abi INTERFACE)
add_library(faro::abi ALIAS faro_abi)
set_target_properties(faro_abi PROPERTIES EXPORT_NAME abi)
target_include_directories(faro_abi INTERFACE ${headers})

# What a plugin in C++ links. It has no part of the host in it.
file(GLOB kit_sources CONFIGURE_DEPENDS kit/*.cpp)
add_library(faro_kit STATIC ${kit_sources})
add_library(faro::kit ALIAS faro_kit)
set_target_properties(faro_kit PROPERTIES EXPORT_NAME kit)
target_include_directories(faro_kit PUBLIC ${headers})
faro_hide(faro_kit)
target_link_libraries(faro_kit PUBLIC faro_base_static PRIVATE fmt::fmt)

# A module that links the kit exports only its entry point.
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_LIBDIR BASE_DIRECTORY $<INSTALL_PREFIX> OUTPUT_VARIABLE libdir)
set(folder $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cmake>$<INSTALL_INTERFACE:${libdir}/faro>)
set(is_module $<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>)
target_link_options(faro_kit INTERFACE $<${is_module}:LINKER:--version-script=${folder}/plugin.map>)
