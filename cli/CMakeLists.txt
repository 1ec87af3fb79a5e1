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

if(TARGET faro_sql)
  faro_program(faro_sql_command sql/main.cpp)
  set_target_properties(faro_sql_command PROPERTIES OUTPUT_NAME faro-sql)
  target_link_libraries(faro_sql_command PRIVATE faro::sql)
  add_dependencies(faro faro_sql_command)
endif()
