add_executable(wavetile_plan_tests arena_test.cpp buffer_test.cpp ceilings_test.cpp
                                   cost_model_test.cpp device_limits_test.cpp footprint_test.cpp
                                   host_limits_test.cpp planner_test.cpp)
target_link_libraries(wavetile_plan_tests PRIVATE wavetile_core wavetile_static
                                                  wavetile_test_support GTest::gtest_main)
add_test(NAME plan COMMAND wavetile_plan_tests --gtest_filter=-Arena.*)
add_test(NAME plan.arena COMMAND wavetile_plan_tests --gtest_filter=Arena.*)
set_tests_properties(plan.arena PROPERTIES LABELS threads)
