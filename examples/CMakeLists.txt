# A project of its own, which uses an installed wavetile.
cmake_minimum_required(VERSION 3.22)
project(wavetile_examples LANGUAGES C CXX)

find_package(wavetile 0.1 REQUIRED)

add_executable(align_cpp align.cpp)
target_link_libraries(align_cpp PRIVATE wavetile::wavetile)

add_executable(align_c align.c)
target_link_libraries(align_c PRIVATE wavetile::wfagpu)
