terrane_module(terrane_net USES terrane_stream PkgConfig::uv)
