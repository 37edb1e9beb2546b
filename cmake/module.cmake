# terrane_module(NAME [USES target...]): the C files of the current folder as one library. Only the headers of what it
# uses are on its include path, so an include that points the wrong way does not compile. A file named main.c or
# *_main.c is a program's entry point and is left out.
function(terrane_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
    file(GLOB sources CONFIGURE_DEPENDS *.c *.h)
    list(FILTER sources EXCLUDE REGEX "[/_]main\\.c$")
    add_library(${name} STATIC ${sources})
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
    target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${name} PUBLIC ${arg_USES})
endfunction()

# terrane_tests(USES target... [LABEL label]): each *_test.c of the current folder as one cmocka program, with the
# folder's other C files as its fixtures.
function(terrane_tests)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" LABEL USES)
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    file(GLOB tests CONFIGURE_DEPENDS *_test.c)
    file(GLOB fixtures CONFIGURE_DEPENDS *.c)
    list(FILTER fixtures EXCLUDE REGEX "_test\\.c$")
    if(fixtures)
        add_library(${folder}_fixtures STATIC ${fixtures})
        target_link_libraries(${folder}_fixtures PUBLIC terrane_testing ${arg_USES})
        set(arg_USES ${folder}_fixtures)
    endif()
    foreach(source ${tests})
        get_filename_component(name ${source} NAME_WE)
        add_executable(${name} ${source})
        set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
        target_link_libraries(${name} PRIVATE terrane_testing ${arg_USES})
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES TIMEOUT 300 LABELS "${folder};${arg_LABEL}")
    endforeach()
endfunction()

# terrane_embed(TARGET PREFIX NAMES name... FILES path...): builds the files into the target, as the embedded_file array
# PREFIX_files and its PREFIX_file_count.
function(terrane_embed target prefix)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "NAMES;FILES")
    set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
    add_custom_command(
        OUTPUT ${prefix}_files.c
        COMMAND ${CMAKE_COMMAND} -DPREFIX=${prefix} "-DNAMES=${arg_NAMES}" "-DFILES=${arg_FILES}"
                -DOUTPUT=${prefix}_files.c -P ${script}
        DEPENDS ${arg_FILES} ${script}
        COMMENT "Building in the files of ${prefix}"
        VERBATIM)
    target_sources(${target} PRIVATE ${prefix}_files.c)
endfunction()
