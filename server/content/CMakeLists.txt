terrane_module(terrane_content USES terrane_base PkgConfig::lua Threads::Threads)
