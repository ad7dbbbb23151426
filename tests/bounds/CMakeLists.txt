add_executable(wavetile_bounds_tests certifier_test.cpp cut_alignment_test.cpp cutter_test.cpp
                                     fixture.cpp)
target_link_libraries(wavetile_bounds_tests PRIVATE wavetile_core wavetile_emulated
                                                    wavetile_test_support GTest::gtest_main)
add_test(NAME bounds COMMAND wavetile_bounds_tests --gtest_filter=-CutAlignment.*)
add_test(NAME bounds.alignment COMMAND wavetile_bounds_tests --gtest_filter=CutAlignment.*)
set_tests_properties(bounds.alignment PROPERTIES LABELS threads TIMEOUT 900)
