terrane_tests(USES terrane_admin terrane_fakes)
target_compile_definitions(admin_program_test PRIVATE ADMIN_PROGRAM="$<TARGET_FILE:terrane-admin>")
add_dependencies(admin_program_test terrane-admin)
