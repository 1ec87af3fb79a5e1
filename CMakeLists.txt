cmake_minimum_required(VERSION 3.25)
project(faro VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Pluggable serialization, compression and shuffle in Apache Spark's formats")

option(FARO_BUILD_TESTS "Build the tests" OFF)
option(FARO_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(FARO_WERROR "Treat warnings as errors" OFF)
set(FARO_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

foreach(layer IN ITEMS base registry serde net shuffle core cli plugins)
  add_subdirectory(${layer})
endforeach()
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples EXCLUDE_FROM_ALL)
endif()

if(FARO_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(FARO_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
