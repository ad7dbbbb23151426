# SKBUILD_SABI_COMPONENT asks for the stable ABI when pip builds for Python 3.12 or later.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
                                             ${SKBUILD_SABI_COMPONENT})
execute_process(
  COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# nanobind's own sources are compiled here too, and are not ours to warn about.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS align_call.cpp
                    arrow_column.cpp module.cpp sequence_source.cpp serialization.cpp)
get_directory_property(project_options DIRECTORY ${PROJECT_SOURCE_DIR} COMPILE_OPTIONS)
target_compile_options(_core PRIVATE ${project_options})
target_link_libraries(_core PRIVATE wavetile_static)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

# With PYTHONPATH=BUILD/python the package imports from the build tree.
set(package ${PROJECT_BINARY_DIR}/python/wavetile)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS wavetile/*.py)
file(COPY ${sources} DESTINATION ${package})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})

if(SKBUILD)
  install(TARGETS _core DESTINATION wavetile)
endif()
