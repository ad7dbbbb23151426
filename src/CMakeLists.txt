find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(htslib REQUIRED IMPORTED_TARGET GLOBAL htslib)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET GLOBAL libdeflate libisal)

add_subdirectory(check)

file(GLOB_RECURSE io_sources CONFIGURE_DEPENDS io/*.cpp)
add_library(wavetile_io STATIC ${io_sources})
target_include_directories(wavetile_io PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(wavetile_io PUBLIC wavetile_engine wavetile_core PkgConfig::htslib
                                         Threads::Threads PRIVATE PkgConfig::deflate)

file(GLOB mapping_sources CONFIGURE_DEPENDS mapping/*.cpp)
add_library(wavetile_mapping STATIC ${mapping_sources})
target_link_libraries(wavetile_mapping PUBLIC wavetile_io)

# Objects, so that the tests can link the same command to an emulated GPU.
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_library(wavetile_cli OBJECT ${cli_sources})
target_link_libraries(wavetile_cli PUBLIC wavetile_mapping wavetile_check spdlog::spdlog fmt::fmt
                                   PRIVATE CLI11::CLI11)
# CLI11's templates take most of a minute at -O3, and run once.
set_source_files_properties(cli/arguments.cpp PROPERTIES COMPILE_OPTIONS -O1)
if(WAVETILE_SANITIZE)
  target_compile_definitions(wavetile_cli PRIVATE WAVETILE_FULL_TEARDOWN)
endif()

# Each directory may include only those before it.
set(lower_layers)
foreach(layer support io/file io/sequence io/fastx io/pairs io/paf io/output)
  wavetile_check_layer(wavetile_io ${layer} ${lower_layers})
  list(APPEND lower_layers ${layer})
endforeach()
wavetile_check_layer(wavetile_mapping mapping ${lower_layers})
wavetile_check_layer(wavetile_check check)
wavetile_check_layer(wavetile_cli cli ${lower_layers} mapping check)

add_executable(wavetile_command)
set_target_properties(wavetile_command PROPERTIES OUTPUT_NAME wfa.affine.gpu)
target_link_libraries(wavetile_command PRIVATE wavetile_cli wavetile_static)
