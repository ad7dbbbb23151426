# Compiles each target's C++ files of one directory as one translation unit. Most of a small file's
# compile time goes into the standard headers, which are then processed once.

function(wavetile_enable_unity_for_target target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(base_directory ${target} SOURCE_DIR)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${base_directory} NORMALIZE)
    cmake_path(GET source PARENT_PATH directory)
    cmake_path(GET directory FILENAME name)
    # Clang's static analyzer examines included .cpp files only if the includer has this name.
    set_source_files_properties(${source} TARGET_DIRECTORY ${target}
                                PROPERTIES UNITY_GROUP UnifiedSource_${name})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included .cpp file for a header.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endfunction()

# For the targets in and below `directory`.
function(wavetile_enable_unity directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    cmake_path(RELATIVE_PATH directory BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
    if(path MATCHES "^(${WAVETILE_UNITY})(/|$)" AND NOT target MATCHES "^nanobind"
       AND NOT type MATCHES "UTILITY|INTERFACE")
      wavetile_enable_unity_for_target(${target})
    endif()
  endforeach()
  get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    wavetile_enable_unity(${subdirectory})
  endforeach()
endfunction()

wavetile_enable_unity(${PROJECT_SOURCE_DIR})
