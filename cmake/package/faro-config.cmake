# find_package(faro) gives faro::core, faro::shuffle, the layers below them, and faro::abi.
# If faro was built with DuckDB, there is faro::sql too.
# The component `kit` adds faro::kit, for plugins in C++.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/faro-targets.cmake")

if("kit" IN_LIST faro_FIND_COMPONENTS)
  find_dependency(fmt)
  find_dependency(simdjson)
  find_dependency(PkgConfig)
  pkg_check_modules(isal QUIET IMPORTED_TARGET libisal)
  if(isal_FOUND)
    include("${CMAKE_CURRENT_LIST_DIR}/faro-kit-targets.cmake")
  elseif(faro_FIND_REQUIRED_kit)
    set(faro_FOUND FALSE)
    set(faro_NOT_FOUND_MESSAGE "faro::kit needs ISA-L, which Debian has in libisal-dev")
    return()
  endif()
endif()

foreach(faro_component IN LISTS faro_FIND_COMPONENTS)
  if(TARGET faro::${faro_component})
    set(faro_${faro_component}_FOUND TRUE)
  elseif(faro_FIND_REQUIRED_${faro_component})
    set(faro_FOUND FALSE)
    set(faro_NOT_FOUND_MESSAGE "faro has no component ${faro_component}")
  endif()
endforeach()
