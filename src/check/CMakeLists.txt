# Sees the library's public types and links none of its code, so its verdict is independent.
add_library(wavetile_check STATIC checker.cpp extension_end.cpp plain_gotoh.cpp plain_wavefront.cpp)
target_include_directories(wavetile_check PUBLIC "${PROJECT_SOURCE_DIR}/include"
                                                 "${PROJECT_SOURCE_DIR}/src")
