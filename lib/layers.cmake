# wavetile_check_layer(TARGET NAME [DEPENDENCY...]) makes TARGET depend on a target that fails the
# build if a file under the directory NAME includes a header of a layer that is not a DEPENDENCY.
# Include directories cannot enforce that, as most layers are templates that only a higher layer
# compiles. That target runs this file as a script.
#
# wavetile_add_layer(NAME [DEPENDENCY...]) compiles lib/NAME/*.cpp into wavetile_engine, with the check.

if(CMAKE_SCRIPT_MODE_FILE)
  string(REPLACE "," "|" pattern ${ALLOWED})
  file(GLOB_RECURSE files ${DIRECTORY}/*)
  foreach(file IN LISTS files)
    file(STRINGS ${file} includes REGEX "^#include \"")
    list(FILTER includes EXCLUDE REGEX "\"(${pattern})/")
    if(includes)
      message(SEND_ERROR "${file}: this layer may include only ${ALLOWED}, but has ${includes}")
    endif()
  endforeach()
  return()
endif()

function(wavetile_check_layer target name)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${name}/*.hpp ${name}/*.cpp ${name}/*.cuh ${name}/*.cu)
  string(JOIN "," allowed wavetile ${name} ${ARGN})
  string(MAKE_C_IDENTIFIER ${target}_layer_${name} check)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${check}.checked)
  add_custom_command(
    OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -DDIRECTORY=${CMAKE_CURRENT_SOURCE_DIR}/${name} -DALLOWED=${allowed} -P
            ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Checking the includes of ${CMAKE_CURRENT_SOURCE_DIR}/${name}"
    VERBATIM)
  add_custom_target(${check} DEPENDS ${stamp})
  add_dependencies(${target} ${check})
endfunction()

function(wavetile_add_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  target_sources(wavetile_engine PRIVATE ${sources})
  wavetile_check_layer(wavetile_engine ${name} ${ARGN})
endfunction()
