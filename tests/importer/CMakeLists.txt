terrane_tests(USES terrane_importer content_fixtures PkgConfig::jansson PkgConfig::tiff)
target_include_directories(importer_fixtures PUBLIC . ../content)
add_dependencies(import_test terrane-server)
