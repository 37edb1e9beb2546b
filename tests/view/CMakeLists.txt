terrane_tests(USES sim_fixtures m)
add_dependencies(view_fixtures terrane-sim terrane-server)
target_include_directories(view_fixtures PUBLIC ../sim)
