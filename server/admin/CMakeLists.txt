terrane_module(terrane_admin USES terrane_world PkgConfig::jansson PkgConfig::uv)

# The client shares the command table, without its handlers, so that it can explain and check a command by itself.
add_executable(terrane-admin admin_main.c client/exchange.c client/render.c
               command_line.c command_table.c json_line.c socket_file.c words.c)
target_compile_definitions(terrane-admin PRIVATE ADMIN_WITHOUT_HANDLERS)
target_include_directories(terrane-admin PRIVATE .)
target_link_libraries(terrane-admin PRIVATE terrane_base PkgConfig::jansson)
install(TARGETS terrane-admin)
