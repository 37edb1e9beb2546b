terrane_module(terrane_testing USES terrane_protocol PkgConfig::cmocka)
target_compile_definitions(terrane_testing PUBLIC
    TESTING_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TESTING_BIN_DIR="${PROJECT_BINARY_DIR}/bin")
