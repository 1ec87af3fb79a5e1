# The kinds of target in this tree. Each takes every source file of its folder.

# faro_hide(TARGET) hides each symbol that no public header declares.
function(faro_hide target)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden
                        VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# faro_search_beside(TARGET FOLDER...) says where TARGET finds faro's libraries, built or installed.
# To change that on installing, CMake would pad the list with colons, which stand for the working
# directory.
function(faro_search_beside target)
  set(folders ${ARGN} ${CMAKE_INSTALL_RPATH})
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${folders}" BUILD_WITH_INSTALL_RPATH ON
                        INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

configure_file(${CMAKE_CURRENT_LIST_DIR}/layer.map.in layer.map @ONLY)

# faro_layer(NAME [PUBLIC lib...] [PRIVATE lib...]) makes the shared library faro::NAME.
function(faro_layer name)
  cmake_parse_arguments(arg "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(faro_${name} SHARED ${sources})
  add_library(faro::${name} ALIAS faro_${name})
  target_compile_features(faro_${name} PUBLIC cxx_std_20)
  target_include_directories(faro_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                             PRIVATE src)
  target_link_libraries(faro_${name} PUBLIC ${arg_PUBLIC} PRIVATE fmt::fmt ${arg_PRIVATE})
  faro_search_beside(faro_${name} $ORIGIN)
  faro_hide(faro_${name})
  # The standard library and fmt force their templates to be visible, so hiding is not enough.
  set(exports ${PROJECT_BINARY_DIR}/layer.map)
  target_link_options(faro_${name} PRIVATE LINKER:--version-script=${exports})
  # A layer calls its own copy of a template. The program's copy may not be optimized.
  target_link_options(faro_${name} PRIVATE LINKER:-Bsymbolic-functions)
  # The soname never changes, because a program on the C API runs with every later release.
  set_target_properties(faro_${name} PROPERTIES LINK_DEPENDS ${exports} EXPORT_NAME ${name}
                        VERSION ${PROJECT_VERSION} SOVERSION 1)
endfunction()

# faro_link_internals(TARGET LAYER) gives TARGET a layer's private headers, and its object files in
# place of its library, which does not export what those headers declare.
function(faro_link_internals target layer)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:faro_${layer}>)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/${layer}/src
                             ${PROJECT_SOURCE_DIR}/${layer}/include)
  faro_hide(${target})
  get_target_property(libraries faro_${layer} LINK_LIBRARIES)
  target_link_libraries(${target} PRIVATE ${libraries})
endfunction()

# faro_messages(TARGET SCHEMA) compiles a Cap'n Proto schema, given from the current folder, into
# TARGET, whose sources then include <NAME.capnp.h>.
function(faro_messages target schema)
  cmake_path(GET schema FILENAME name)
  cmake_path(GET schema PARENT_PATH folder)
  set(out ${CMAKE_CURRENT_BINARY_DIR}/messages)
  file(MAKE_DIRECTORY ${out})
  add_custom_command(
    OUTPUT ${out}/${name}.h ${out}/${name}.c++
    COMMAND ${CAPNP_EXECUTABLE} compile -o ${CAPNPC_CXX_EXECUTABLE}:${out} ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder}
    DEPENDS ${schema})
  target_sources(${target} PRIVATE ${out}/${name}.h ${out}/${name}.c++)
  set_source_files_properties(${out}/${name}.c++ PROPERTIES COMPILE_OPTIONS -w)
  target_include_directories(${target} SYSTEM PRIVATE ${out})
  target_link_libraries(${target} PRIVATE CapnProto::capnp)
endfunction()

# faro_module(TARGET FOLDER SOURCE...) makes a plugin in FOLDER that exports only its entry point.
function(faro_module target folder)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE faro::kit fmt::fmt)
  faro_hide(${target})
  set_target_properties(${target} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${folder})
endfunction()

# faro_plugin(NAME [lib...]) makes a built-in plugin.
add_custom_target(faro_plugins)
function(faro_plugin name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  faro_module(faro_plugin_${name} ${FARO_PLUGIN_DIRECTORY} ${sources})
  target_link_libraries(faro_plugin_${name} PRIVATE ${ARGN})
  set_target_properties(faro_plugin_${name} PROPERTIES OUTPUT_NAME ${name})
  faro_search_beside(faro_plugin_${name})
  add_dependencies(faro_plugins faro_plugin_${name})
endfunction()

# faro_file_system(NAME [lib...]) makes a built-in file system. Those have a folder of their own,
# since only a process that meets their scheme loads them.
add_custom_target(faro_file_systems)
add_dependencies(faro_plugins faro_file_systems)
function(faro_file_system name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  faro_module(faro_plugin_${name} ${FARO_PLUGIN_DIRECTORY}/filesystem ${sources})
  target_link_libraries(faro_plugin_${name} PRIVATE ${ARGN})
  set_target_properties(faro_plugin_${name} PROPERTIES OUTPUT_NAME ${name})
  faro_search_beside(faro_plugin_${name})
  add_dependencies(faro_file_systems faro_plugin_${name})
  if(FARO_INSTALL)
    install(TARGETS faro_plugin_${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/faro/plugins/filesystem)
  endif()
endfunction()

# faro_add_folders(GLOB) adds each matching folder that has a CMakeLists.txt.
function(faro_add_folders glob)
  file(GLOB lists CONFIGURE_DEPENDS ${glob}/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
