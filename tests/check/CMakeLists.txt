if(TARGET wavetile_check)
  add_executable(wavetile_check_tests checker_test.cpp)
  target_link_libraries(wavetile_check_tests PRIVATE wavetile_check wavetile_test_support
                                                     GTest::gtest_main)
  add_test(NAME check COMMAND wavetile_check_tests)
endif()
