add_subdirectory(faulty)
terrane_tests(USES sim_common)

foreach(test load_test sim_usage_test walk_test walk_fault_test walk_full_test)
    add_dependencies(${test} terrane-sim terrane-server)
endforeach()
add_dependencies(walk_fault_test faulty-sim faulty-server)
add_dependencies(load_test faulty-sim faulty-server)

set_property(TEST walk_test APPEND PROPERTY LABELS threads)
# These run many walks at once, or long ones, and judge memory.
set_property(TEST walk_fault_test walk_full_test APPEND PROPERTY LABELS release-only)
