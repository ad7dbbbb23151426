find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(support)

# The suites spend their time in the libraries and in support/. Optimising GoogleTest's macros
# would only lengthen the build.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

# Every other directory with a CMakeLists.txt is a suite.
file(GLOB suites CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/*/CMakeLists.txt")
list(FILTER suites EXCLUDE REGEX "/support/CMakeLists.txt$")
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH directory)
  add_subdirectory("${directory}")
endforeach()
