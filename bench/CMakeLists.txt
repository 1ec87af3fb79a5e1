find_package(benchmark REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench/bin)

# faro_benchmark(NAME [lib...]) makes NAME_bench from the current folder's *.cpp. A benchmark with
# a main of its own overrides Google Benchmark's.
function(faro_benchmark name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_bench ${sources})
  target_link_libraries(${name}_bench PRIVATE ${ARGN} fmt::fmt benchmark::benchmark_main)
endfunction()

faro_add_folders(*)
faro_add_folders(*/*)
