find_package(CLI11 REQUIRED)

# What the programs share.
set(shared_names "arguments|command|program")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
set(shared ${sources})
list(FILTER shared INCLUDE REGEX "/src/(${shared_names})\\.cpp$")
list(REMOVE_ITEM sources ${shared})
add_library(faro_command OBJECT ${shared})
target_include_directories(faro_command PUBLIC src)
target_link_libraries(faro_command PUBLIC faro::core fmt::fmt PRIVATE CLI11::CLI11)
set_source_files_properties(src/arguments.cpp PROPERTIES
                            COMPILE_DEFINITIONS FARO_VERSION="${PROJECT_VERSION}")

file(RELATIVE_PATH installed_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
function(faro_program target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE faro_command)
  add_dependencies(${target} faro_plugins)
  faro_search_beside(${target} $ORIGIN/${installed_libraries} $ORIGIN/../lib)
endfunction()

faro_program(faro ${sources})
target_link_libraries(faro PRIVATE nlohmann_json::nlohmann_json)

faro_program(faro_service service/main.cpp)
set_target_properties(faro_service PROPERTIES OUTPUT_NAME faro-service)
target_link_libraries(faro_service PRIVATE faro_service_daemon)
add_dependencies(faro faro_service)

if(NOT TARGET faro_sql)
  return()
endif()

pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)
file(GLOB sources CONFIGURE_DEPENDS sql/*.cpp)
faro_program(faro_sql_command ${sources})
set_target_properties(faro_sql_command PROPERTIES OUTPUT_NAME faro-sql)
target_link_libraries(faro_sql_command PRIVATE faro::sql PkgConfig::libedit)

# The server is a program of its own, so that `faro sql` need not load Thrift and its libraries.
pkg_check_modules(thrift REQUIRED IMPORTED_TARGET GLOBAL thrift libcrypto)
find_program(FARO_THRIFT thrift REQUIRED)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/messages)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/hive_types.h ${generated}/hive_types.cpp
  COMMAND ${FARO_THRIFT} --gen cpp:no_default_operators -out ${generated} hive.thrift
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/sql_server
  DEPENDS sql_server/hive.thrift)
set_source_files_properties(${generated}/hive_types.cpp PROPERTIES COMPILE_OPTIONS -w)
file(GLOB sources CONFIGURE_DEPENDS sql_server/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(faro_hive OBJECT ${sources} ${generated}/hive_types.cpp)
target_include_directories(faro_hive SYSTEM PUBLIC ${generated})
target_link_libraries(faro_hive PUBLIC faro::core fmt::fmt PkgConfig::thrift)
target_include_directories(faro_hive PRIVATE ${PROJECT_SOURCE_DIR}/sql/include)
if(FARO_SANITIZE MATCHES undefined)
  # Thrift's own headers make any byte of a request into an enum before they check it.
  target_compile_options(faro_hive PUBLIC -fno-sanitize=enum)
endif()
faro_program(faro_sql_server sql_server/main.cpp)
set_target_properties(faro_sql_server PROPERTIES OUTPUT_NAME faro-sql-server)
target_link_libraries(faro_sql_server PRIVATE faro_hive faro::sql)
# It takes the same libcrypto as the tables do.
set_property(TARGET faro_sql_server APPEND PROPERTY INSTALL_RPATH $ORIGIN/${installed_libraries}/faro/aws $ORIGIN/../lib/faro/aws)

# They load the tree's own DuckDB, and must not search the folder that it came from.
set_target_properties(faro_sql_command faro_sql_server PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF)

add_dependencies(faro faro_sql_command faro_sql_server)
