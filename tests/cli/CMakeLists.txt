if(NOT TARGET wavetile_command)
  return()
endif()

set(environment "WAVETILE=$<TARGET_FILE:wavetile_command>" "WAVETILE_SANITIZE=${WAVETILE_SANITIZE}")
if(TARGET wavetile_emulated)
  add_executable(wavetile_command_emulated)
  target_link_libraries(wavetile_command_emulated PRIVATE wavetile_cli wavetile_emulated)
  list(APPEND environment "WAVETILE_EMULATED=$<TARGET_FILE:wavetile_command_emulated>")
endif()

if(NOT WAVETILE_SANITIZE) # A sanitizer's runtime must be the first library loaded.
  list(APPEND environment "WAVETILE_THREAD_FAULTS=$<TARGET_FILE:wavetile_thread_faults>")
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME cli COMMAND ${Python_EXECUTABLE} -m pytest "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(cli PROPERTIES ENVIRONMENT "${environment}" LABELS threads)
