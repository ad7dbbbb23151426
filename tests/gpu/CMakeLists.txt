if(NOT WAVETILE_CUDA)
  return()
endif()

option(WAVETILE_CHECK_PTX "Embed the kernels uncompressed, and test their PTX" ${WAVETILE_WERROR})
if(NOT WAVETILE_CHECK_PTX)
  return()
endif()

# The test reads the PTX from the library, so the kernels are compiled once. It is skipped if every
# architecture is a "-real" one, which embeds none.
target_compile_options(wavetile_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--no-compress>)
find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME gpu.ptx COMMAND ${Python_EXECUTABLE} "${CMAKE_CURRENT_SOURCE_DIR}/test_ptx.py"
                              $<TARGET_FILE:wavetile_cuda>)
set_tests_properties(gpu.ptx PROPERTIES SKIP_RETURN_CODE 77)
