# Sets WAVETILE_NVCC to the first nvcc that is new enough. Otherwise it leaves that variable false,
# and sets nvcc_problem to the reason.

set(minimum_cuda_version 12.4)

function(wavetile_find_nvcc)
  if(CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX})
    # An explicit choice is never replaced by another compiler.
    find_program(chosen_nvcc NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} NO_CACHE)
    set(candidates ${chosen_nvcc})
  else()
    string(REPLACE ":" ";" candidates "$ENV{PATH}")
    file(GLOB toolkits /usr/local/cuda-*/bin)
    list(SORT toolkits COMPARE NATURAL ORDER DESCENDING)
    list(APPEND candidates $ENV{CUDA_HOME}/bin /usr/local/cuda/bin ${toolkits})
    list(TRANSFORM candidates APPEND /nvcc)
  endif()

  set(nvcc_problem "nvcc was not found" PARENT_SCOPE)
  foreach(candidate IN LISTS candidates)
    execute_process(COMMAND ${candidate} --version OUTPUT_VARIABLE banner ERROR_QUIET)
    if(NOT banner MATCHES "release ([0-9.]+)")
      continue()
    endif()
    if(CMAKE_MATCH_1 VERSION_GREATER_EQUAL minimum_cuda_version)
      set(WAVETILE_NVCC ${candidate} CACHE FILEPATH "The CUDA compiler" FORCE)
      return()
    endif()
    set(nvcc_problem
        "${candidate} is CUDA ${CMAKE_MATCH_1}, but ${minimum_cuda_version} or later is required"
        PARENT_SCOPE)
  endforeach()
endfunction()

if(NOT WAVETILE_NVCC)
  wavetile_find_nvcc()
endif()
