terrane_module(terrane_content USES terrane_base PkgConfig::lua Threads::Threads)

set(default_world ${PROJECT_SOURCE_DIR}/worlds/default)
file(GLOB_RECURSE default_world_files CONFIGURE_DEPENDS ${default_world}/*)
# Written only when it differs, so that removing a file builds the world again too.
file(CONFIGURE OUTPUT default_world_files.txt CONTENT "${default_world_files}")
add_custom_command(
    OUTPUT default_world.c
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${default_world} -DOUTPUT=default_world.c -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS ${default_world_files} ${CMAKE_CURRENT_BINARY_DIR}/default_world_files.txt embed.cmake
    COMMENT "Building in worlds/default"
    VERBATIM)
target_sources(terrane_content PRIVATE default_world.c)
