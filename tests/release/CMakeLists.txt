terrane_tests(USES terrane_harness)
python_test(release_test release-only)
