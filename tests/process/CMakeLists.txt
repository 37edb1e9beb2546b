terrane_tests(USES terrane_protocol PkgConfig::jansson LABEL threads)
add_dependencies(process_fixtures terrane-server)

# This part of the program is in no library.
target_sources(tick_times_test PRIVATE ${PROJECT_SOURCE_DIR}/server/tick_times.c)
target_include_directories(tick_times_test PRIVATE ${PROJECT_SOURCE_DIR}/server)
