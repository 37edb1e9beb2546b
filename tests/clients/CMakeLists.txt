python_test(python_client_test)
python_test(python_cluster_test release-only)
python_test(python_wire_test release-only)
python_test(installed_clients_test release-only)

# Only what needs no server. `./dev godot-test` runs the rest.
add_test(NAME godot_test COMMAND ${PROJECT_SOURCE_DIR}/client-sim/godot/tests/run.sh check vectors login)
set_tests_properties(godot_test PROPERTIES TIMEOUT 300 LABELS "clients;release-only" SKIP_RETURN_CODE 77)
