# What `cmake --install` and CPack lay out.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS wavetile wfagpu EXPORT shared INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS wavetile_archive wfagpu_archive EXPORT static
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ src/c/include TYPE INCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES CHANGELOG.md TYPE DOC)
install(DIRECTORY docs/ examples TYPE DOC)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/wavetile)
foreach(kind shared static)
  install(EXPORT ${kind} NAMESPACE wavetile:: FILE wavetile-${kind}.cmake DESTINATION ${package_dir})
endforeach()
configure_package_config_file(cmake/wavetile-config.cmake.in wavetile-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(wavetile-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/wavetile-config.cmake
              ${PROJECT_BINARY_DIR}/wavetile-config-version.cmake DESTINATION ${package_dir})

# Paths are relative to the .pc file, so they hold under any --prefix.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(WAVETILE_CUDA)
  set(pc_cuda "-L${CUDAToolkit_LIBRARY_DIR} -lcudart_static -ldl -lrt")
endif()
foreach(name wavetile wfagpu)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

if(TARGET wavetile_command)
  install(TARGETS wavetile_command COMPONENT command)
  include(cmake/manual.cmake)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "the wavetile authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
