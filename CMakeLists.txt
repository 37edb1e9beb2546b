cmake_minimum_required(VERSION 3.21)
project(terrane VERSION 0.1.0 LANGUAGES C DESCRIPTION "A world-simulation server for multiplayer games")

option(TERRANE_WERROR "Treat compiler warnings as errors" OFF)
option(TERRANE_TESTS "Build the tests and benchmarks" OFF)
option(TERRANE_DEB "Let CPack make a Debian package, with units for systemd" OFF)
set(TERRANE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/libraries.cmake)
include(cmake/module.cmake)

add_subdirectory(protocol)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME server)
add_subdirectory(server)
add_subdirectory(client-sim)
add_subdirectory(packaging)

if(TERRANE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
