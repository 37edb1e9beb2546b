terrane_tests(USES terrane_world terrane_fakes)
