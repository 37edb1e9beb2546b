terrane_tests(USES terrane_base)
