terrane_tests(USES terrane_harness)
