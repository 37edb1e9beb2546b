set(TERRANE_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has enet, msgpack, cryptography and zstandard")

# python_test(NAME [LABEL...]): NAME.py of this folder, on the programs of this build.
function(python_test name)
    add_test(NAME ${name} COMMAND ${TERRANE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py -v)
    set_tests_properties(${name} PROPERTIES TIMEOUT 300 LABELS "clients;${ARGN}" ENVIRONMENT
        "TERRANE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/client-sim/python")
endfunction()

python_test(python_client_test)
python_test(python_wire_test release-only)
python_test(installed_clients_test release-only)

# Only what needs no server. `./dev godot-test` runs the rest.
add_test(NAME godot_test COMMAND ${PROJECT_SOURCE_DIR}/client-sim/godot/tests/run.sh check vectors)
set_tests_properties(godot_test PROPERTIES TIMEOUT 300 LABELS "clients;release-only" SKIP_RETURN_CODE 77)
