set(CPACK_PACKAGE_CONTACT "The Terrane authors <maintainers@terrane.example>" CACHE STRING "The package's maintainer")

set(units ${PROJECT_SOURCE_DIR}/deploy/systemd)
install(DIRECTORY ${units}/ DESTINATION lib/systemd/system PATTERN *.env EXCLUDE)
install(FILES ${units}/terrane.env DESTINATION /etc/default RENAME terrane)

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
configure_file(debian/changelog.in changelog @ONLY)
execute_process(COMMAND gzip -9nf ${CMAKE_CURRENT_BINARY_DIR}/changelog COMMAND_ERROR_IS_FATAL ANY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/changelog.gz TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} server /)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "world-simulation server for multiplayer games")
set(CPACK_PACKAGE_DESCRIPTION
    "Terrane serves a persistent world that is larger than memory, with exact
coordinates, streamed levels of detail and rules in Lua. This package has the
server, its admin client, headless bots, and units for systemd.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libtiff is loaded and not linked, so dpkg-shlibdeps does not see it.
execute_process(COMMAND dpkg-query -W "-f=\${Depends}" libtiff-dev OUTPUT_VARIABLE tiff_needs COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "libtiff[0-9][a-z0-9]*" tiff_package "${tiff_needs}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ${tiff_package}")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
