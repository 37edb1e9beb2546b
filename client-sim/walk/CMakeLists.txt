terrane_module(sim_walk USES sim_common)
