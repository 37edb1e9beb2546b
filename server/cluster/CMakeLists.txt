terrane_module(terrane_cluster USES terrane_game terrane_store PkgConfig::nats)
