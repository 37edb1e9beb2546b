terrane_module(terrane_store USES terrane_base PkgConfig::lmdb PkgConfig::uv PkgConfig::xxhash Threads::Threads)
