terrane_tests(USES terrane_store LABEL threads)
