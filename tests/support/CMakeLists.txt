# Uses the library's public types and none of its code. Included as "support/NAME.hpp".
add_library(wavetile_test_support STATIC cigar_check.cpp extension_oracle.cpp generator.cpp oracle.cpp)
target_include_directories(wavetile_test_support PUBLIC
  "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(wavetile_test_support PUBLIC Threads::Threads)
if(WAVETILE_SANITIZE)
  # The oracles fill whole matrices, and would take most of a sanitised run.
  set_source_files_properties(extension_oracle.cpp oracle.cpp PROPERTIES COMPILE_OPTIONS
                              "-O2;-fno-sanitize=all;-U_GLIBCXX_ASSERTIONS")
endif()

# Stands in for wavetile_cuda. As objects, so that the order of libraries does not matter.
find_package(Boost REQUIRED CONFIG COMPONENTS context)
add_library(wavetile_emulator OBJECT emulated_gpu.cpp emulated_warp.cpp)
target_include_directories(wavetile_emulator PRIVATE "${PROJECT_SOURCE_DIR}/include"
                                                     "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(wavetile_emulator PRIVATE wavetile_core Boost::context)
if(WAVETILE_SANITIZE MATCHES thread)
  # A grid's fibres share one thread, and ThreadSanitizer cannot follow their stacks.
  target_compile_options(wavetile_emulator PRIVATE -fno-sanitize=thread)
elseif(WAVETILE_SANITIZE)
  target_compile_definitions(wavetile_emulator PRIVATE WAVETILE_SANITIZED_KERNELS)
endif()
add_library(wavetile_emulated INTERFACE)
target_sources(wavetile_emulated INTERFACE $<TARGET_OBJECTS:wavetile_emulator>)
target_link_libraries(wavetile_emulated INTERFACE wavetile_engine Boost::context)

# Makes pthread_create fail. Link it, or name it in LD_PRELOAD.
add_library(wavetile_thread_faults SHARED thread_faults.cpp)
target_include_directories(wavetile_thread_faults PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(wavetile_thread_faults PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(wavetile_thread_faults PROPERTIES CXX_VISIBILITY_PRESET default)
