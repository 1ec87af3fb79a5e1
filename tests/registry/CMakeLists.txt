faro_test(registry faro::serde)
add_dependencies(registry_test faro)

set(folder ${PROJECT_BINARY_DIR}/tests/plugins/small)
# small_plugin(NAME DEFINITION...)
function(small_plugin name)
  faro_module(small_${name} ${folder} plugins/small.c)
  target_compile_definitions(small_${name} PRIVATE ${ARGN})
  add_dependencies(registry_test small_${name})
endfunction()
small_plugin(good VERSION=FARO_ABI_VERSION DECOMPRESS=refuse)
small_plugin(newer VERSION=FARO_ABI_VERSION+1 DECOMPRESS=refuse)
small_plugin(incomplete VERSION=FARO_ABI_VERSION DECOMPRESS=NULL)

# It sees the frozen headers, and nothing else of faro.
add_library(frozen_v1 MODULE v1/plugin.c)
target_include_directories(frozen_v1 PRIVATE v1)
set_target_properties(frozen_v1 PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${folder})
add_dependencies(registry_test frozen_v1)

add_executable(frozen_v1_host v1/host.c)
target_include_directories(frozen_v1_host PRIVATE v1)
target_link_libraries(frozen_v1_host PRIVATE $<LINK_ONLY:faro::shuffle>)
add_dependencies(registry_test frozen_v1_host)
