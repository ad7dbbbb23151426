# Enables CUDA and chooses the architectures.

if(NOT WAVETILE_NVCC)
  message(FATAL_ERROR "WAVETILE_CUDA is on, but ${nvcc_problem}. CUDACXX chooses the compiler.")
endif()
if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${WAVETILE_NVCC})
endif()

# The compute capabilities of this machine's GPUs, or an empty list if there is no GPU or one is
# not in `supported`. CMake's "native" needs version 3.24, and fails without a GPU.
function(wavetile_query_local_architectures result supported)
  execute_process(
    COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE output RESULT_VARIABLE status ERROR_QUIET TIMEOUT 20)
  string(REPLACE "." "" output "${output}")
  string(REGEX MATCHALL "[^\n]+" local "${output}")
  list(REMOVE_DUPLICATES local)
  set(unsupported ${local})
  list(REMOVE_ITEM unsupported ${supported})
  if(status EQUAL 0 AND NOT unsupported)
    set(${result} ${local} PARENT_SCOPE)
  endif()
endfunction()

# A binary runs on every later minor version of its family, so sm_75 and each later sm_N0 cover all
# that the toolkit knows. sm_86 has its own because its SM holds fewer warps than that of sm_80.
# The newest architecture also carries PTX, for later GPUs.
function(wavetile_choose_architectures result)
  execute_process(COMMAND ${WAVETILE_NVCC} --list-gpu-code OUTPUT_VARIABLE supported
                          COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" supported "${supported}")
  list(FILTER supported INCLUDE REGEX "^(75|[89][0-9]|[0-9][0-9][0-9])$")
  set(chosen "")
  if(WAVETILE_LOCAL_GPU)
    wavetile_query_local_architectures(chosen "${supported}")
  endif()
  if(NOT chosen)
    set(chosen ${supported})
    list(FILTER chosen INCLUDE REGEX "^(75|86|[0-9]+0)$")
  endif()
  list(SORT chosen COMPARE NATURAL)
  list(POP_BACK chosen newest)
  list(TRANSFORM chosen APPEND -real)
  set(${result} ${chosen} ${newest} PARENT_SCOPE)
endfunction()

if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  wavetile_choose_architectures(CMAKE_CUDA_ARCHITECTURES)
endif()

# With the runtime linked in, a program starts on a machine that has no driver.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
find_package(CUDAToolkit ${minimum_cuda_version} REQUIRED)
message(STATUS "wavetile: CUDA architectures ${CMAKE_CUDA_ARCHITECTURES}")

# CMake added nvcc's flag for C++20 in version 3.25.2.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
