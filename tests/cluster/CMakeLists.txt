terrane_tests(USES terrane_cluster terrane_archive terrane_harness process_fixtures)
target_include_directories(cluster_fixtures PUBLIC ../process)
target_compile_definitions(cluster_fixtures PUBLIC CLUSTER_WORLD="${CMAKE_CURRENT_SOURCE_DIR}/world"
                           CLUSTER_NATS_SERVER="${PROJECT_SOURCE_DIR}/build/nats/nats-server")
add_dependencies(cluster_walk_test terrane-sim)
python_test(cluster_credentials_test release-only)
set_property(TEST cluster_nats_test APPEND PROPERTY LABELS threads)

# These wait for leases and elections, which takes as long under a sanitizer and shows no more.
set_property(TEST cluster_fault_test cluster_walk_test APPEND PROPERTY LABELS release-only)
