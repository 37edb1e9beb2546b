add_library(terrane_game STATIC game.c game.h)
target_include_directories(terrane_game PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(terrane_game PUBLIC terrane_admin terrane_net terrane_rules)
