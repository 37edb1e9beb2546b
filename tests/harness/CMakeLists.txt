terrane_tests(USES terrane_game terrane_fakes)
set_property(TEST enet_transport_test APPEND PROPERTY LABELS threads)

# For the other test folders.
target_include_directories(harness_fixtures PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
add_library(terrane_harness ALIAS harness_fixtures)
