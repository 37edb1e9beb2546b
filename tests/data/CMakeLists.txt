# Preloaded into a real server, so it takes no sanitizer's runtime with it.
add_library(bad_disk MODULE shim/bad_disk.c)
target_compile_options(bad_disk PRIVATE -fno-sanitize=all)
target_link_options(bad_disk PRIVATE -fno-sanitize=all)

terrane_tests(USES process_fixtures sim_fixtures terrane_archive)
add_dependencies(data_fixtures bad_disk terrane-admin terrane-server terrane-sim)
target_include_directories(data_fixtures PUBLIC ../process ../sim)
target_compile_definitions(data_fixtures PUBLIC BAD_DISK_LIBRARY="$<TARGET_FILE:bad_disk>")
