terrane_tests(USES process_fixtures sim_fixtures LABEL threads)
target_include_directories(backend_test PRIVATE ../process ../sim)
