find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_executable(faro ${sources})
target_include_directories(faro PRIVATE src)
target_link_libraries(faro PRIVATE faro::core CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
add_dependencies(faro faro_plugins)
file(RELATIVE_PATH installed_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
faro_search_beside(faro $ORIGIN/${installed_libraries} $ORIGIN/../lib)
set_source_files_properties(src/arguments.cpp PROPERTIES
                            COMPILE_DEFINITIONS FARO_VERSION="${PROJECT_VERSION}")
