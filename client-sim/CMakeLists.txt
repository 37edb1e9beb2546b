add_subdirectory(common)
add_subdirectory(walk)

add_executable(terrane-sim main.c)
target_link_libraries(terrane-sim PRIVATE sim_walk)
install(TARGETS terrane-sim)
