terrane_module(sim_common USES terrane_protocol PkgConfig::jansson)
