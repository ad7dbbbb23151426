cmake_minimum_required(VERSION 3.22)
project(
  wavetile
  VERSION 0.1.0
  DESCRIPTION "Exact gap-affine pairwise DNA alignment on the GPU"
  LANGUAGES C CXX)

find_package(hwy 1.0.3 QUIET)
if(NOT hwy_FOUND)
  message(
    FATAL_ERROR
      "wavetile requires Highway 1.0.3 or later: libhwy-dev of Debian 12 or Ubuntu 24.04, or "
      "libhwy of conda-forge. Found versions: [${hwy_CONSIDERED_VERSIONS}]. For a copy of your "
      "own, set CMAKE_PREFIX_PATH; docs/install.md shows how to build one.")
endif()

include(cmake/find_nvcc.cmake)
if(WAVETILE_NVCC)
  set(nvcc_found ON)
else()
  set(nvcc_found OFF)
endif()

option(WAVETILE_CUDA "Build the GPU kernels" ${nvcc_found})
option(WAVETILE_LOCAL_GPU "Build the kernels only for this machine's GPUs, if it has any" OFF)
option(WAVETILE_COMMAND "Build the command (needs CLI11, spdlog, htslib)" ${PROJECT_IS_TOP_LEVEL})
option(WAVETILE_TESTS "Build the tests" ${WAVETILE_COMMAND})
option(WAVETILE_INSTALL "Add install rules and packaging" ${PROJECT_IS_TOP_LEVEL})
option(WAVETILE_PYTHON "Build the Python package (needs nanobind)" OFF)
option(WAVETILE_WERROR "Treat warnings as errors" OFF)
set(WAVETILE_SANITIZE "" CACHE STRING "A value for -fsanitize, such as address,undefined or thread")
set(WAVETILE_UNITY "" CACHE STRING "Top-level directories to compile as unity builds, such as lib|src")

include(cmake/compiler.cmake)
if(WAVETILE_CUDA)
  include(cmake/cuda.cmake)
elseif(nvcc_found)
  message(STATUS "wavetile: WAVETILE_CUDA is off; building for the CPU alone")
else()
  message(NOTICE "wavetile: ${nvcc_problem}; building for the CPU alone")
endif()

if(WAVETILE_TESTS)
  enable_testing()
endif()

add_subdirectory(lib)
include(cmake/libraries.cmake)
if(WAVETILE_PYTHON)
  add_subdirectory(src/python)
endif()
if(WAVETILE_COMMAND)
  add_subdirectory(src)
  add_subdirectory(scripts/bench)
  if(WAVETILE_SANITIZE)
    # Instrumented optimised code is slow to compile, and the tests spend little time in these.
    target_compile_options(wavetile_io PRIVATE -O0)
    target_compile_options(wavetile_cli PRIVATE -O0)
  endif()
endif()
if(WAVETILE_TESTS)
  add_subdirectory(tests)
endif()
if(WAVETILE_UNITY)
  include(cmake/unity.cmake)
endif()
if(WAVETILE_INSTALL)
  include(cmake/install.cmake)
endif()
