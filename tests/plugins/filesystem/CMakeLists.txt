find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

set(folder ${PROJECT_BINARY_DIR}/tests/plugins/filesystem)
set(example ${PROJECT_SOURCE_DIR}/examples/file_system/volume.cpp)
faro_module(volume ${folder} ${example})
add_library(faulty_volume MODULE faulty_volume.c)
target_link_libraries(faulty_volume PRIVATE faro::abi ${CMAKE_DL_LIBS})
set_target_properties(faulty_volume PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${folder})

add_executable(store_jobs store_jobs.cpp)
target_link_libraries(store_jobs PRIVATE faro::core)
add_dependencies(store_jobs faro volume faulty_volume)
if(FARO_DUCKDB)
  target_link_libraries(store_jobs PRIVATE faro::sql)
  target_compile_definitions(store_jobs PRIVATE FARO_HAS_SQL)
endif()

# store_test(NAME SCRIPT ARGUMENT... [UNDER COMMAND...])
function(store_test name script)
  cmake_parse_arguments(arg "" "" UNDER ${ARGN})
  add_test(NAME plugins.filesystem.${name}
           COMMAND ${arg_UNDER} ${CMAKE_CROSSCOMPILING_EMULATOR} ${Python3_EXECUTABLE} -B
                   ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${arg_UNPARSED_ARGUMENTS})
  set_tests_properties(plugins.filesystem.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
                       ENVIRONMENT FARO_BUILD=${PROJECT_BINARY_DIR})
endfunction()
store_test(volume volume_test.py)
if(FARO_AWS)
  # .ci/long has s3_faults_test.py.
  store_test(s3 s3_test.py UNDER ${PROJECT_SOURCE_DIR}/scripts/with-cluster s3)
endif()
