# The libraries that users link: wavetile::wavetile and wavetile::wfagpu, and a _static one of each.

# Adds NAME, shared, and NAME_archive, static, from the same objects.
function(wavetile_add_libraries name)
  add_library(${name} SHARED ${ARGN})
  add_library(${name}_archive STATIC ${ARGN})
  add_library(wavetile::${name} ALIAS ${name})
  add_library(wavetile::${name}_static ALIAS ${name}_archive)
  set_target_properties(${name}_archive PROPERTIES EXPORT_NAME ${name}_static OUTPUT_NAME ${name})

  set(exports ${PROJECT_SOURCE_DIR}/cmake/${name}.map)
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports})
  # Before 1.0 each minor version may change the ABI.
  set_target_properties(
    ${name}
    PROPERTIES VERSION ${PROJECT_VERSION}
               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
               INSTALL_RPATH $ORIGIN
               LINK_DEPENDS ${exports})

  foreach(target ${name} ${name}_archive)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  endforeach()
endfunction()

wavetile_add_libraries(wavetile $<TARGET_OBJECTS:wavetile_engine> $<TARGET_OBJECTS:wavetile_cuda>)
find_package(Threads REQUIRED)
find_package(hwy REQUIRED)
foreach(target wavetile wavetile_archive)
  add_dependencies(${target} wavetile_engine wavetile_cuda)
  target_compile_features(${target} INTERFACE cxx_std_20)
  target_link_libraries(${target} PRIVATE Threads::Threads hwy::hwy)
  if(WAVETILE_CUDA)
    target_link_libraries(${target} PRIVATE CUDA::cudart_static)
  endif()
endforeach()

add_subdirectory(src/c)
wavetile_add_libraries(wfagpu $<TARGET_OBJECTS:wavetile_c>)
target_link_libraries(wfagpu PRIVATE wavetile)
target_link_libraries(wfagpu_archive PRIVATE wavetile_archive)
foreach(target wfagpu wfagpu_archive)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/c>)
endforeach()
