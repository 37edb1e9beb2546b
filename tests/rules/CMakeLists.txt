terrane_tests(USES terrane_rules terrane_fakes)
