cmake_minimum_required(VERSION 3.22)
project(fetch_content_consumer LANGUAGES C CXX)

include(FetchContent)
FetchContent_Declare(wavetile GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(wavetile)

add_executable(align_cpp ${wavetile_SOURCE_DIR}/examples/align.cpp)
target_link_libraries(align_cpp PRIVATE wavetile::wavetile)

add_executable(align_c ${wavetile_SOURCE_DIR}/examples/align.c)
target_link_libraries(align_c PRIVATE wavetile::wfagpu_static)
