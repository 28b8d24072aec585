# What `cmake --install`, the Debian package and the wheel hold.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS scene scene_static EXPORT scene-targets
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/THIRD_PARTY.md
  DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/sqlite-scene)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/scene)
configure_file(scene-config.cmake.in scene-config.cmake @ONLY)
write_basic_package_version_file(scene-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT scene-targets NAMESPACE scene:: DESTINATION ${config_folder})
install(FILES
  ${CMAKE_CURRENT_BINARY_DIR}/scene-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/scene-config-version.cmake
  DESTINATION ${config_folder})

install(TARGETS scene LIBRARY DESTINATION sqlite_scene COMPONENT python EXCLUDE_FROM_ALL)
# The review app draws with the report's code.
install(FILES ${PROJECT_SOURCE_DIR}/core/report/views.js ${PROJECT_SOURCE_DIR}/core/report/page.css
  DESTINATION sqlite_scene/review/static COMPONENT python EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME sqlite-scene)
set(CPACK_PACKAGE_CONTACT "The sqlite-scene maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "It holds the loadable library, and a static one with its C header and CMake files.")
include(CPack)
