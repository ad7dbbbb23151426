add_library(wavetile_read_result STATIC read_result.cpp)
target_link_libraries(wavetile_read_result PUBLIC wavetile_io wavetile_static)

add_executable(wavetile_io_tests alignment_reader_test.cpp cigar_test.cpp input_file_test.cpp
                                 output_file_test.cpp readers_test.cpp sequence_index_test.cpp)
target_link_libraries(wavetile_io_tests PRIVATE wavetile_read_result wavetile_test_support
                                                GTest::gtest_main)
add_test(NAME io COMMAND wavetile_io_tests)
set_tests_properties(io PROPERTIES LABELS threads)

add_executable(wavetile_pipeline_tests bounded_queue_test.cpp ordered_pipeline_test.cpp)
target_include_directories(wavetile_pipeline_tests PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(wavetile_pipeline_tests PRIVATE GTest::gtest_main Threads::Threads)
add_test(NAME pipeline COMMAND wavetile_pipeline_tests)
set_tests_properties(pipeline PROPERTIES LABELS threads)

if(WAVETILE_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(wavetile_fuzz_readers fuzz_readers.cpp)
  target_link_libraries(wavetile_fuzz_readers PRIVATE wavetile_read_result)
  target_link_options(wavetile_fuzz_readers PRIVATE -fsanitize=fuzzer)
endif()
