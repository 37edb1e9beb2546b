terrane_tests(USES terrane_protocol)
