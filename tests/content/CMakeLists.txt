terrane_tests(USES terrane_content)
add_dependencies(import_test terrane-server)
