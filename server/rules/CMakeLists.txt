terrane_module(terrane_rules USES terrane_world PkgConfig::lua PkgConfig::xxhash m)
