# The libraries and headers, with files for find_package and pkg-config. All of it can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(libraries tinlatch tinlatch-legacy)
install(TARGETS ${libraries} EXPORT tinlatch INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/tinlatch TYPE INCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tinlatch)
install(EXPORT tinlatch NAMESPACE tinlatch:: FILE tinlatchConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(tinlatchConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tinlatchConfigVersion.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH to_headers
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(requires "")
foreach(library IN LISTS libraries)
  configure_file(cmake/tinlatch.pc.in ${library}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${library}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  set(requires "tinlatch = ${PROJECT_VERSION}") # for all but the first
endforeach()
