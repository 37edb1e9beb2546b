terrane_module(sim_bots USES sim_common PkgConfig::lua m)
