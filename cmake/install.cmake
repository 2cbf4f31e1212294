include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/stencil)
configure_package_config_file(cmake/stencil-config.cmake.in stencil-config.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(stencil-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/stencil TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS stencil EXPORT stencil-targets)
install(EXPORT stencil-targets NAMESPACE stencil:: DESTINATION ${package_dir})
install(FILES cmake/stencil-backends.cmake ${PROJECT_BINARY_DIR}/stencil-config.cmake
              ${PROJECT_BINARY_DIR}/stencil-config-version.cmake
        DESTINATION ${package_dir})
