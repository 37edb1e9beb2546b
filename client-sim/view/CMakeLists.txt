terrane_module(sim_view USES sim_common m)
