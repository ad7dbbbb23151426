add_library(wavetile_c OBJECT wfa_gpu_options.cpp wfa_gpu_results.cpp wfa_gpu.cpp)
target_include_directories(wavetile_c PRIVATE ${PROJECT_SOURCE_DIR}/include
                                              ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(wavetile_c PRIVATE wavetile_core)
