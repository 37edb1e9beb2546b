# Each NAME_bench.c is one program, which `./dev bench` runs. They are built with the tests, so that they keep
# compiling, but ctest does not know them. The folder's other C files are shared by all.
file(GLOB benches CONFIGURE_DEPENDS *_bench.c)
file(GLOB shared CONFIGURE_DEPENDS *.c)
list(FILTER shared EXCLUDE REGEX "_bench\\.c$")

add_library(bench_shared STATIC ${shared})
target_link_libraries(bench_shared PUBLIC process_fixtures sim_load terrane_world terrane_store)
target_include_directories(bench_shared PUBLIC ../process)

foreach(source ${benches})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench-bin)
    target_link_libraries(${name} PRIVATE bench_shared)
endforeach()
target_link_libraries(import_bench PRIVATE importer_fixtures)
target_sources(players_bench PRIVATE players/udp_floor.c)
target_link_libraries(players_bench PRIVATE sim_fixtures terrane_net)
target_include_directories(players_bench PRIVATE ../sim)
target_link_libraries(cluster_bench PRIVATE cluster_fixtures sim_fixtures)
target_include_directories(cluster_bench PRIVATE ../cluster ../sim)
