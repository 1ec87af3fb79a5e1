cmake_minimum_required(VERSION 3.25)
project(parent LANGUAGES CXX)

include(FetchContent)
# The folders lie as in a checkout, which only share_ccache.cmake needs.
cmake_path(SET folder NORMALIZE ${PROJECT_SOURCE_DIR}/../faro)
FetchContent_Declare(faro GIT_REPOSITORY ${FARO_URL} GIT_TAG main
                     SOURCE_DIR ${folder} BINARY_DIR ${folder}/build/test
                     PATCH_COMMAND ${CMAKE_COMMAND} -E make_directory build/test)
FetchContent_MakeAvailable(faro)

add_executable(wordcount wordcount.cpp)
target_link_libraries(wordcount PRIVATE faro::core)
target_compile_options(wordcount PRIVATE -O0)

if(FARO_DUCKDB)
  add_executable(query query.cpp)
  target_link_libraries(query PRIVATE faro::sql)
  target_compile_options(query PRIVATE -O0)
endif()
