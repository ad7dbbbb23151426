find_package(Threads REQUIRED)
find_package(hwy REQUIRED)

# The include directories and compiler flags of lib/'s private headers.
add_library(wavetile_core INTERFACE)
target_include_directories(wavetile_core INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}
                                                   ${PROJECT_SOURCE_DIR}/include)
# A store holds 16-bit cells for one pair and 32-bit ones for the next.
target_compile_options(wavetile_core INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fno-strict-aliasing>)

add_library(wavetile_engine STATIC)
target_include_directories(wavetile_engine PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(wavetile_engine PRIVATE WAVETILE_VERSION="${PROJECT_VERSION}")
target_link_libraries(wavetile_engine PUBLIC Threads::Threads PRIVATE wavetile_core hwy::hwy)

include(layers.cmake)
wavetile_add_layer(support)
wavetile_add_layer(model support)
wavetile_add_layer(simd support model)
wavetile_add_layer(tiling support model simd)
wavetile_add_layer(bounds support model simd tiling)
wavetile_add_layer(wavefront support model simd tiling bounds)
wavetile_add_layer(dp support model simd tiling bounds)
wavetile_add_layer(plan support model simd tiling bounds wavefront dp)
wavetile_add_layer(cpu support model simd tiling bounds wavefront dp plan)
wavetile_add_layer(gpu support model simd tiling bounds wavefront dp plan)
wavetile_add_layer(engine support model simd tiling bounds wavefront dp plan cpu gpu)

# The CPU's kernels, once for each instruction set; cpu/dispatch.cpp picks one at run time.
function(wavetile_add_cpu_kernel_table header table)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${header}_${table}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT
       "#define WAVETILE_KERNELS k${table}\n#include \"cpu/${header}.hpp\"\n")
  target_sources(wavetile_engine PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${ARGN}" COMPILE_DEFINITIONS
                                                                             HWY_COMPILE_ONLY_STATIC)
  if(WAVETILE_SANITIZE)
    set_property(SOURCE ${source} APPEND PROPERTY COMPILE_DEFINITIONS WAVETILE_SANITIZED_KERNELS)
  endif()
endfunction()
function(wavetile_add_cpu_kernels name)
  wavetile_add_cpu_kernel_table(simd_kernels ${name} ${ARGN})
  wavetile_add_cpu_kernel_table(dp_kernels Dp${name} ${ARGN})
endfunction()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mbmi -mbmi2 -mfma -mf16c -mpclmul -maes)
  wavetile_add_cpu_kernels(Baseline -mssse3)
  wavetile_add_cpu_kernels(Avx2 ${avx2})
  wavetile_add_cpu_kernels(Avx512 ${avx2} -mavx512f -mavx512cd -mavx512vl -mavx512dq -mavx512bw
                           -mavx512vbmi -mavx512vbmi2 -mavx512vpopcntdq)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # Highway's NEON functions inline only where crypto is allowed, though none that is used needs it.
  # Its vectors' empty constructor makes GCC warn of reads that cannot happen.
  wavetile_add_cpu_kernels(Baseline -march=armv8-a+crypto
                           $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
else()
  wavetile_add_cpu_kernels(Baseline)
endif()

# Supplies the engine with open_gpu. The tests' emulator can stand in for it.
if(WAVETILE_CUDA)
  file(GLOB kernels CONFIGURE_DEPENDS gpu/kernels/*.cu)
  add_library(wavetile_cuda STATIC gpu/cuda/cuda_device.cpp ${kernels})
  target_link_libraries(wavetile_cuda PRIVATE CUDA::cudart_static)
  # The kernels divide floats only to estimate work.
  target_compile_options(
    wavetile_cuda
    PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--prec-div=false;--threads=0>")
else()
  add_library(wavetile_cuda STATIC gpu/cuda/no_cuda.cpp)
endif()
target_link_libraries(wavetile_cuda PRIVATE wavetile_core)

add_library(wavetile_static INTERFACE)
target_link_libraries(wavetile_static INTERFACE wavetile_engine wavetile_cuda)
# As objects too, so that the order of the two libraries on a link line does not matter.
target_sources(wavetile_static INTERFACE $<TARGET_OBJECTS:wavetile_cuda>)
