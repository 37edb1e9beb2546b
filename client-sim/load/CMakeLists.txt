terrane_module(sim_load USES sim_common m)
