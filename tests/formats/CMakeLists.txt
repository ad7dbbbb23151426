if(NOT TARGET wavetile_command)
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME formats COMMAND ${Python_EXECUTABLE} -m pytest -rs "${CMAKE_CURRENT_SOURCE_DIR}")
set(variables "WAVETILE_COMMAND=$<TARGET_FILE:wavetile_command>"
              "WAVETILE_SANITIZE=${WAVETILE_SANITIZE}")
set_tests_properties(formats PROPERTIES ENVIRONMENT "${variables}")
set_tests_properties(formats PROPERTIES LABELS threads)
