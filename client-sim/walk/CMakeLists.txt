terrane_module(sim_walk USES sim_common)
if(TERRANE_SANITIZE)
    target_compile_definitions(sim_walk PRIVATE WALK_SANITIZED)
endif()
