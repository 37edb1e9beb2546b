terrane_tests(USES terrane_harness)

target_include_directories(simulation_fixtures PUBLIC ../sim/faulty)
target_link_options(simulation_fixtures PUBLIC LINKER:--wrap=ZSTD_decompress,--undefined=__wrap_ZSTD_decompress)

foreach(name accounts_recover ledger_delete ledger_is_durable object_props_seen_by replies_last_request world_changes)
    target_link_options(simulation_fault_test PRIVATE LINKER:--wrap=${name})
endforeach()
