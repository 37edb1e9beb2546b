terrane_tests(USES terrane_protocol PkgConfig::jansson)
