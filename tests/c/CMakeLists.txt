add_executable(wavetile_c_tests scoring_options_test.cpp)
target_link_libraries(wavetile_c_tests PRIVATE wavetile::wfagpu_static GTest::gtest_main)
add_test(NAME c.options COMMAND wavetile_c_tests)
