cmake_minimum_required(VERSION 3.22)
project(static_consumer LANGUAGES C CXX)

find_package(wavetile REQUIRED COMPONENTS static)

add_executable(align_cpp ${EXAMPLES}/align.cpp)
target_link_libraries(align_cpp PRIVATE wavetile::wavetile_static)

add_executable(align_c ${EXAMPLES}/align.c)
target_link_libraries(align_c PRIVATE wavetile::wfagpu_static)
