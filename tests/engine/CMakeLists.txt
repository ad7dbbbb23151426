add_executable(wavetile_engine_tests failures_test.cpp collection_test.cpp quick_pass_test.cpp
                                     scheduling_test.cpp workers_test.cpp)
target_link_libraries(wavetile_engine_tests PRIVATE wavetile_core wavetile_emulated
                                                    wavetile_test_support GTest::gtest_main)
foreach(suite Failures Collection QuickPass Scheduling Workers)
  string(TOLOWER ${suite} name)
  add_test(NAME engine.${name} COMMAND wavetile_engine_tests --gtest_filter=${suite}.*)
  # The timeout turns a deadlock into a failure.
  set_tests_properties(engine.${name} PROPERTIES LABELS threads TIMEOUT 900)
endforeach()

# A program of its own, as a sanitizer also interposes pthread_create and must come first.
if(NOT WAVETILE_SANITIZE)
  add_executable(wavetile_thread_fault_tests thread_faults_test.cpp)
  target_link_libraries(
    wavetile_thread_fault_tests PRIVATE wavetile_thread_faults wavetile_emulated
                                        wavetile_test_support GTest::gtest_main)
  add_test(NAME engine.thread_faults COMMAND wavetile_thread_fault_tests)
  set_tests_properties(engine.thread_faults PROPERTIES TIMEOUT 900)
endif()
