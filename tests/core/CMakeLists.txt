find_package(ZLIB REQUIRED)

# Compiled once. Each program adds the list of backends that its libraries supply.
add_library(
  wavetile_core_suites OBJECT
  band_test.cpp
  dp_test.cpp
  extension_test.cpp
  fixture.cpp
  global_test.cpp
  models_test.cpp
  presets_test.cpp
  pruning_test.cpp
  real_sets_test.cpp
  settings_test.cpp)
target_link_libraries(wavetile_core_suites PUBLIC wavetile_test_support GTest::gtest_main ZLIB::ZLIB)

find_path(WFA2_INCLUDE_DIR bindings/cpp/WFAligner.hpp PATH_SUFFIXES wfa2lib)
if(WFA2_INCLUDE_DIR)
  target_sources(wavetile_core_suites PRIVATE wfa2_test.cpp)
  target_include_directories(wavetile_core_suites SYSTEM PRIVATE "${WFA2_INCLUDE_DIR}")
  # Static, so that the programs can be carried to a machine with a GPU.
  target_link_libraries(wavetile_core_suites PUBLIC -l:libwfa2cpp.a -l:libwfa2.a)
else()
  add_test(NAME core.wfa2 COMMAND "${CMAKE_COMMAND}" -E echo "needs libwfa2-dev")
  set_tests_properties(core.wfa2 PROPERTIES SKIP_REGULAR_EXPRESSION "needs")
endif()

find_package(hwy REQUIRED)
add_executable(wavetile_core_tests instruction_sets.cpp native_backends.cpp)
target_link_libraries(wavetile_core_tests PRIVATE wavetile_core_suites wavetile_static hwy::hwy)
add_executable(wavetile_core_tests_emulated emulated_backends.cpp)
target_link_libraries(wavetile_core_tests_emulated PRIVATE wavetile_core_suites wavetile_engine
                                                           wavetile_emulated)

# One process per backend and algorithm, as a GPU is slow to start. The real sets skip separately.
function(add_core_tests backend program)
  set(algorithms auto wavefront dp)
  set(excluded "RealSets.*")
  if(WAVETILE_SANITIZE)
    # These vary penalties and lengths over the same loads and stores, and take most of the time.
    string(APPEND excluded ":Wfa2.*:Presets.*:Global.EveryPenalty/*:Global.RunsOf*")
    # The suite Dp has tests of tight caps that are quicker.
    string(APPEND excluded ":Settings.AnyMemoryCap/*_dp:Settings.AnyMemoryCap/*_auto")
    if(backend STREQUAL "emulated")
      list(REMOVE_ITEM algorithms auto) # It runs no kernel that the others do not.
      string(APPEND excluded ":Global.LengthsAroundSixteenBits/*:Global.GapsAsWide*")
    endif()
  endif()
  foreach(algorithm IN LISTS algorithms)
    set(name core.${backend}.${algorithm})
    set(variant ${backend}_${algorithm})
    add_test(NAME ${name} COMMAND ${program} "--gtest_filter=*/${variant}:-${excluded}")
    add_test(NAME ${name}.real_sets COMMAND ${program} "--gtest_filter=RealSets.*/${variant}")
    set_tests_properties(${name} ${name}.real_sets PROPERTIES SKIP_REGULAR_EXPRESSION
                                                              "set WAVETILE_[A-Z_]+")
  endforeach()
endfunction()
add_core_tests(cpu wavetile_core_tests)
add_core_tests(gpu wavetile_core_tests)
add_core_tests(emulated wavetile_core_tests_emulated)

# core.cpu.ALGORITHM takes the best kernels that the CPU runs. These take the others.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(suites "*")
  if(WAVETILE_SANITIZE)
    set(suites "Global.*Length*") # They reach the loads and stores that a set has of its own.
  endif()
  foreach(set avx2 ssse3)
    add_test(NAME core.cpu.${set}
             COMMAND wavetile_core_tests
                     "--gtest_filter=${suites}/cpu_wavefront:${suites}/cpu_dp:-RealSets.*")
    set_tests_properties(core.cpu.${set} PROPERTIES ENVIRONMENT
                                                    "WAVETILE_TEST_SIMD=${set};WAVETILE_TEST_SCALE=0.25")
  endforeach()
endif()
