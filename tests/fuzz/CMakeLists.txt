# Each NAME_fuzz.c is a libFuzzer target. Every preset compiles them, so that none falls behind the code that it calls.
file(GLOB targets CONFIGURE_DEPENDS *_fuzz.c)
file(GLOB shared CONFIGURE_DEPENDS *.c)
list(FILTER shared EXCLUDE REGEX "_fuzz\\.c$")

add_library(fuzz_fixtures OBJECT ${shared})
target_link_libraries(fuzz_fixtures PUBLIC terrane_harness terrane_archive)
add_custom_target(fuzzers)

foreach(source ${targets})
    get_filename_component(name ${source} NAME_WE)
    add_library(${name}_object OBJECT ${source})
    target_link_libraries(${name}_object PUBLIC fuzz_fixtures)
    add_executable(${name} EXCLUDE_FROM_ALL)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz-bin)
    target_link_libraries(${name} PRIVATE ${name}_object fuzz_fixtures)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer
        LINKER:--wrap=ZSTD_compress,--wrap=ZSTD_compressCCtx,--wrap=ZSTD_decompress)
    add_dependencies(fuzzers ${name})
endforeach()
target_link_libraries(heightmaps_fuzz_object PUBLIC importer_fixtures)
