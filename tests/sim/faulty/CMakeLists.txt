# The shipped programs, linked again with some of their functions wrapped. The variable PLANTED_FAULT picks the fault.
function(faulty_program name original)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;WRAP")
    get_target_property(folder ${original} SOURCE_DIR)
    get_target_property(sources ${original} SOURCES)
    get_target_property(libraries ${original} LINK_LIBRARIES)
    list(TRANSFORM sources PREPEND ${folder}/)
    list(TRANSFORM arg_WRAP PREPEND LINKER:--wrap=)
    add_executable(${name} ${sources} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE ${libraries})
    target_link_options(${name} PRIVATE ${arg_WRAP})
    set_target_properties(${name} PROPERTIES
        OUTPUT_NAME ${original} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin/faulty)
endfunction()

faulty_program(faulty-sim terrane-sim SOURCES client_faults.c
    WRAP terrane_client_create terrane_ground_destroy terrane_mesh_ground)
faulty_program(faulty-server terrane-server SOURCES server_faults.c
    WRAP route_at snapshot_add_cell snapshot_add_packed terrane_ground_destroy terrane_move)
