terrane_module(terrane_base USES terrane_protocol PkgConfig::jansson Threads::Threads)
