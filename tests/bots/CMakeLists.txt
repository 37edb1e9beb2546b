terrane_tests(USES sim_fixtures)
add_dependencies(bots_fixtures terrane-sim terrane-server)
target_include_directories(bots_fixtures PUBLIC ../sim)
set_property(TEST bots_crowd_test APPEND PROPERTY LABELS release-only)
