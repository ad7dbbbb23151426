add_executable(wavetile_api_tests aligner_test.cpp c_interface_test.cpp memory_test.cpp)
target_link_libraries(wavetile_api_tests PRIVATE wavetile::wfagpu_static wavetile::wavetile_static
                                                 wavetile_test_support GTest::gmock_main)
if(WAVETILE_CUDA)
  target_compile_definitions(wavetile_api_tests PRIVATE WAVETILE_HAS_CUDA)
  target_sources(wavetile_api_tests PRIVATE cuda_context_test.cpp)
  target_link_libraries(wavetile_api_tests PRIVATE CUDA::cudart_static)
endif()

add_test(NAME api.aligner COMMAND wavetile_api_tests --gtest_filter=Aligner.*)
add_test(NAME api.c COMMAND wavetile_api_tests --gtest_filter=CInterface.*)
set_tests_properties(api.aligner api.c PROPERTIES LABELS threads)
# Sanitizers hold on to freed memory, and other tests would take a GPU's.
if(NOT WAVETILE_SANITIZE)
  add_test(NAME api.memory COMMAND wavetile_api_tests --gtest_filter=Memory.*)
  set_tests_properties(api.memory PROPERTIES RUN_SERIAL ON)
endif()

# The examples, against the shared libraries.
function(add_example language library expected)
  add_executable(wavetile_example_${language} ${PROJECT_SOURCE_DIR}/examples/align.${language})
  target_link_libraries(wavetile_example_${language} PRIVATE ${library})
  add_test(NAME api.example.${language} COMMAND wavetile_example_${language})
  set_tests_properties(api.example.${language} PROPERTIES PASS_REGULAR_EXPRESSION "^${expected}$")
endfunction()
add_example(cpp wavetile::wavetile "-2\t3=1X3=\n-5\t3=2D5=\n")
add_example(c wavetile::wfagpu "2\t3M1X3M\n5\t3M2I5M\n")
