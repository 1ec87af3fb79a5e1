find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED GLOBAL)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
# The linker keeps the first copy of a template, which must not be one that is compiled with -O0.
file(GLOB jobs CONFIGURE_DEPENDS src/jobs/*.cpp)
add_executable(faro ${jobs} ${sources})
target_include_directories(faro PRIVATE src)
target_link_libraries(faro PRIVATE faro::core CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
add_dependencies(faro faro_plugins)
file(RELATIVE_PATH installed_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
faro_search_beside(faro $ORIGIN/${installed_libraries} $ORIGIN/../lib)
# CLI11 takes long to optimize, and runs once.
set_source_files_properties(src/arguments.cpp PROPERTIES COMPILE_OPTIONS -O0
                            COMPILE_DEFINITIONS FARO_VERSION="${PROJECT_VERSION}")
# So does the conformance suite, whose time goes into the plugin and the C library.
file(GLOB check_sources CONFIGURE_DEPENDS src/check/*.cpp)
faro_optimize(-O0 ${check_sources})
# And inspect and compare, whose time goes into the codecs and serializers.
file(GLOB inspect_sources CONFIGURE_DEPENDS src/inspect/*.cpp src/compare/*.cpp)
faro_optimize(-O1 ${inspect_sources})
set_source_files_properties(src/compare/json.cpp PROPERTIES COMPILE_OPTIONS -O0)
