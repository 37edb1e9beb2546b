add_subdirectory(common)
add_subdirectory(run)
add_subdirectory(view)
add_subdirectory(walk)

add_executable(terrane-sim main.c)
target_link_libraries(terrane-sim PRIVATE sim_bots sim_view sim_walk)
install(TARGETS terrane-sim)
install(DIRECTORY annotations bots DESTINATION ${CMAKE_INSTALL_DATADIR}/terrane)
