file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.h)
list(FILTER sources EXCLUDE REGEX "/protocol/(examples/[^/]*|wire/compress\\.c)$")

# Compiled once, for both libraries below.
add_library(terrane_objects OBJECT ${sources})
# include/ is the public API. The folders beside it (such as wire/) are shared only within this repository.
target_include_directories(terrane_objects PUBLIC include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(terrane_objects PUBLIC
    PkgConfig::crypto PkgConfig::enet PkgConfig::msgpack PkgConfig::xxhash PkgConfig::zstd m)
set_target_properties(terrane_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(terrane_objects PRIVATE -fno-semantic-interposition -ffunction-sections -fdata-sections)

# For this repository's programs.
add_library(terrane_protocol STATIC wire/compress.c)
target_link_libraries(terrane_protocol PUBLIC terrane_objects)

# For games: what exports.map names, and nothing that only the server uses.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(terrane_client SHARED wire/compress.c)
add_library(terrane::client ALIAS terrane_client)
target_compile_definitions(terrane_client PRIVATE COMPRESS_WITHOUT_GLOBALS)
target_include_directories(terrane_client INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(terrane_client PRIVATE terrane_objects)
target_link_options(terrane_client PRIVATE LINKER:--version-script=${exports},--gc-sections,-Bsymbolic-functions)
set_target_properties(terrane_client PROPERTIES
    OUTPUT_NAME terrane EXPORT_NAME client VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    LINK_DEPENDS ${exports})

# The pkg-config file finds the prefix from its own place, so `cmake --install --prefix` works.
set(pkgconfig_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${pkgconfig_folder} OUTPUT_VARIABLE to_headers)
configure_file(terrane.pc.in terrane.pc @ONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(terraneConfigVersion.cmake COMPATIBILITY SameMajorVersion)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME client)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/terrane)
install(TARGETS terrane_client EXPORT terrane INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/terrane TYPE INCLUDE)
install(EXPORT terrane NAMESPACE terrane:: FILE terraneConfig.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/terraneConfigVersion.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/terrane.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
