# A project of its own, on the installed library.
cmake_minimum_required(VERSION 3.21)
project(open_chest C)

find_package(terrane 0.1 REQUIRED)
add_executable(open_chest open_chest.c)
target_link_libraries(open_chest PRIVATE terrane::client)
