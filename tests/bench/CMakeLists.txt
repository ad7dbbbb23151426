if(TARGET wavetile_bench AND TARGET wavetile_command)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME bench COMMAND ${Python_EXECUTABLE} -m pytest "${CMAKE_CURRENT_SOURCE_DIR}")
  set(programs "WAVETILE=$<TARGET_FILE:wavetile_command>"
               "WAVETILE_BENCH=$<TARGET_FILE:wavetile_bench>")
  set_tests_properties(bench PROPERTIES ENVIRONMENT "${programs}")
endif()
