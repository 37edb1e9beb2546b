pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

set(TERRANE_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has enet, msgpack, cryptography and zstandard")

# python_test(NAME [LABEL...]): NAME.py of the current folder, on the programs of this build.
function(python_test name)
    add_test(NAME ${name} COMMAND ${TERRANE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py -v)
    set_tests_properties(${name} PROPERTIES TIMEOUT 300 LABELS "${ARGN}" ENVIRONMENT
        "TERRANE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/client-sim/python:${PROJECT_SOURCE_DIR}/tests/clients")
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
