add_subdirectory(base)
add_subdirectory(content)
add_subdirectory(importer)
add_subdirectory(world)
add_subdirectory(rules)
add_subdirectory(store)
add_subdirectory(stream)
add_subdirectory(net)
add_subdirectory(admin)
add_subdirectory(http)
add_subdirectory(archive)
add_subdirectory(patch)
include(game.cmake)
add_subdirectory(cluster)

add_executable(terrane-server
    main.c command.c command_help.c serve_command.c check_command.c import_command.c token_command.c
    cluster_commands.c data_commands.c errand.c patching.c
    program.c loop.c tick_times.c footprint.c metrics.c)
target_link_libraries(terrane-server PRIVATE terrane_cluster terrane_http terrane_archive terrane_importer terrane_patch)
set_target_properties(terrane-server PROPERTIES TERRANE_IS_HOT ON)
install(TARGETS terrane-server)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/worlds ${PROJECT_SOURCE_DIR}/examples
        DESTINATION ${CMAKE_INSTALL_DATADIR}/terrane)
