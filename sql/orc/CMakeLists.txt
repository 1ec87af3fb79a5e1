# The module that reads and writes ORC. It lies in lib/faro/orc, beside the libraries that only it
# needs. The C++ library and the codecs are the system's, which faro has loaded anyway.

find_library(orc_library orc PATHS ${FARO_ORC}/lib ${FARO_ORC}/lib64 NO_DEFAULT_PATH NO_CACHE REQUIRED)
find_path(orc_headers orc/OrcFile.hh PATHS ${FARO_ORC}/include NO_DEFAULT_PATH NO_CACHE REQUIRED)
set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/faro/orc)
set(destination ${CMAKE_INSTALL_LIBDIR}/faro/orc)

cmake_path(GET orc_library PARENT_PATH orc_folder)
file(GLOB brought ${orc_folder}/liborc.so* ${orc_folder}/libprotobuf.so.* ${orc_folder}/libutf8_*.so.*
     ${orc_folder}/libabsl_*.so.*)
if(NOT orc_library IN_LIST brought)
  message(FATAL_ERROR "FARO_ORC needs ORC's shared library, and has only ${orc_library}")
endif()
file(MAKE_DIRECTORY ${folder})
foreach(library IN LISTS brought)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} library)
  file(CREATE_LINK ${library} ${folder}/${name} SYMBOLIC)
  if(FARO_INSTALL)
    install(PROGRAMS ${library} DESTINATION ${destination} RENAME ${name})
  endif()
endforeach()

# libfaro_sql does not export what the module borrows.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(borrowed duck/chunk duck/data_type formats/calendar formats/cells formats/stored_schema)
list(TRANSFORM borrowed REPLACE .+ ${PROJECT_SOURCE_DIR}/sql/src/\\0.cpp)
add_library(faro_orc MODULE ${sources} ${borrowed})
faro_hide(faro_orc)
target_include_directories(faro_orc PRIVATE ../src ../include)
# A link, so that no other header of that folder hides the system's.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include)
file(CREATE_LINK ${orc_headers}/orc ${CMAKE_CURRENT_BINARY_DIR}/include/orc SYMBOLIC)
target_include_directories(faro_orc SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_link_libraries(faro_orc PRIVATE faro::io faro_duckdb fmt::fmt ${folder}/liborc.so)
target_link_options(faro_orc PRIVATE LINKER:-Bsymbolic-functions)
faro_search_beside(faro_orc $ORIGIN $ORIGIN/.. $ORIGIN/../..)
set_target_properties(faro_orc PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder}
                      INSTALL_RPATH_USE_LINK_PATH OFF)
if(FARO_INSTALL)
  install(TARGETS faro_orc DESTINATION ${destination})
  install(FILES ${FARO_ORC}/share/doc/orc/LICENSE TYPE DOC RENAME LICENSE.orc OPTIONAL)
endif()
