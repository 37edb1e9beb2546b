terrane_tests(USES terrane_content)
