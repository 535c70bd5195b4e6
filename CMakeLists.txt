cmake_minimum_required(VERSION 3.20)

# The header is the one place that states the version.
file(STRINGS native/include/qbrain.h version_line REGEX "^#define QB_VERSION ")
string(REGEX MATCH "[0-9]+$" version "${version_line}")
math(EXPR major "${version} / 10000")
math(EXPR minor "${version} / 100 % 100")
math(EXPR patch "${version} % 100")
project(qbrain VERSION ${major}.${minor}.${patch} LANGUAGES C CXX
        DESCRIPTION "Reinforcement learning that runs inside a shipped game")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
if(top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(QBRAIN_INSTALL "Install the libraries, the header and their packages" ${top_level})
option(QBRAIN_WERROR "Treat compiler warnings as errors" $ENV{QBRAIN_WERROR})
option(QBRAIN_TESTS "Build the native tests" OFF)
option(QBRAIN_EXAMPLES "Build the C examples" OFF)
option(QBRAIN_BENCHMARKS "Build the native half of the benchmarks" OFF)

add_subdirectory(native)

if(SKBUILD)
  add_subdirectory(bindings/python)
elseif(QBRAIN_INSTALL)
  include(cmake/install.cmake)
endif()
if(QBRAIN_TESTS)
  add_subdirectory(tests/native)
endif()
if(QBRAIN_EXAMPLES)
  add_subdirectory(examples)
endif()
if(QBRAIN_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
