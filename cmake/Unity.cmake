# With CMAKE_UNITY_BUILD, the C++ files of one folder are compiled as one, since most of a file's
# time goes into headers and templates that its neighbours use too. File-local names must therefore
# differ within a folder.

function(faro_join_sources target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(top ${target} SOURCE_DIR)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${top})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  if(sources)
    # GCC takes an included source file for a header, in which an unnamed namespace is suspect.
    # CMake includes it by its whole path, which in __FILE__ would keep checkouts from sharing
    # cache entries.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>
                           -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
  endif()
endfunction()

# For a target that is so large that every build joins it.
function(faro_always_join target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
  faro_join_sources(${target})
endfunction()

function(faro_join_sources_under directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    faro_join_sources(${target})
  endforeach()
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    faro_join_sources_under(${child})
  endforeach()
endfunction()

if(CMAKE_UNITY_BUILD)
  cmake_language(DEFER CALL faro_join_sources_under ${PROJECT_SOURCE_DIR})
endif()
