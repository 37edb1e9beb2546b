/* Damaged data files: what verify says, what a server does, and the way out. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "batch.h"
#include "data_reader.h"
#include "data_rig.h"

static cell_key column(int32_t x, int32_t z) {
    return cell_key_of_column((terrane_column){x, z});
}

static void expect_damage(server_process *server, const char *part, const buffer *sound_file) {
    buffer before = rig_read(server, "data/data.mdb");
    const int code = server_run(server, WORDS("verify"));
    testing_assert_contains(server_stdout(server), part);
    assert_int_equal(code, 1);
    rig_assert_unchanged(server, "data/data.mdb", &before);
    rig_write(server, "data/data.mdb", buffer_slice(sound_file));
}

static void delete_record(const server_process *server, disk_table table, record_key key) {
    buffer batch = {0};
    batch_delete(&batch, table, record_key_slice(&key));
    rig_commit(server, &batch);
}

static bool delete_timer_entry(void *batch, const disk_record *record) {
    batch_delete(batch, DISK_TIMERS, record->key);
    return true;
}

/* All, since verify cannot miss the entry of a prop's reset. */
static void delete_timer_entries(const server_process *server) {
    data_reader reader;
    problem why;
    buffer batch = {0};
    assert_true(data_reader_open(&reader, testing_join(&server->folder, "data").text, &why));
    const disk_view view = data_reader_view(&reader);
    assert_true(view.scan(view.context, DISK_TIMERS, (slice){0}, delete_timer_entry, &batch));
    data_reader_close(&reader);
    rig_commit(server, &batch);
}

static record_key first_key(const server_process *server, const buffer *file, disk_table table) {
    record_key key = {0};
    const size_t offset = rig_offset_of(server, table, key, &key.size);
    memcpy(key.bytes, file->data + offset, key.size);
    return key;
}

static void check_disagreements(server_process *server, const buffer *sound) {
    const terrane_id crate = id_placed("first-crate");
    const record_key marker = record_key_of(column(0, -1), crate), away = record_key_of(column(-17, 0), crate);
    delete_record(server, DISK_DIFFS, marker);
    expect_damage(server, "it left no marker at home", sound);
    delete_record(server, DISK_DIFFS, away);
    expect_damage(server, "it is not in the place that its location names", sound);
    delete_record(server, DISK_LOCATIONS, record_key_of_number(crate));
    expect_damage(server, "its location is missing", sound);
    delete_record(server, DISK_DIFFS, record_key_of(column(0, 0), id_placed("first-chest")));
    expect_damage(server, "table regions: region 0 0: ", sound);
    delete_record(server, DISK_GROUND, first_key(server, sound, DISK_GROUND));
    expect_damage(server, "table meta: the world: ", sound);
    delete_record(server, DISK_REGIONS, region_key_of(0, 0));
    expect_damage(server, "a region is missing", sound);
    delete_timer_entries(server);
    expect_damage(server, "something is due on it, and no entry says so", sound);
    delete_record(server, DISK_INDEX, first_key(server, sound, DISK_INDEX));
    expect_damage(server, "it is not listed under 'parked'", sound);

    buffer batch = {0}, value = rig_get(server, DISK_DIFFS, away);
    const record_key twin = record_key_of(column(5, 5), crate);
    batch_put(&batch, DISK_DIFFS, record_key_slice(&twin), buffer_slice(&value));
    rig_commit(server, &batch);
    expect_damage(server, "it is stored here, but its location is cell -17 0", sound);
    batch_put(&batch, DISK_DIFFS, record_key_slice(&away), (slice){value.data, value.size - 1});
    rig_commit(server, &batch);
    expect_damage(server, "the record is malformed", sound);
    buffer_free(&value);
}

static void verify_finds_a_flipped_bit_in_every_table_and_tables_that_disagree(void **state) {
    server_process *server = *state;
    rig_fill_world(server);
    rig_run_ok(server, WORDS("verify", "--json"));
    testing_assert_contains(server_stdout(server), "\"damaged\":0,\"damage\":[]");
    buffer sound = rig_read(server, "data/data.mdb");
    /* This also fails for a new table until the sample world has a record in it, which export_test then covers. */
    for (disk_table table = 0; table < DISK_TABLE_COUNT; table++) {
        if (table == DISK_ZONE) { /* Only a cluster fills it. */
            continue;
        }
        size_t key_bytes;
        const size_t offset = rig_offset_of(server, table, (record_key){0}, &key_bytes);
        rig_flip(server, offset + key_bytes, 4);
        char part[64];
        snprintf(part, sizeof part, "table %s", disk_table_name(table));
        expect_damage(server, part, &sound);
    }
    check_disagreements(server, &sound);
    buffer_free(&sound);
}

static size_t count_crates(server_process *server, int x) {
    return json_array_size(json_object_get(server_ask(server, "find crate %d 5056 1", x), "objects"));
}

/* Cells 0, 1 and 2 at z = 5,056 m get three crates each. Returns where the key of one in the middle is. */
static size_t build_three_cells(server_process *server, terrane_id *victim_out) {
    server_start(server, NULL);
    for (int i = 0; i < 9; i++) {
        const terrane_id id = reply_object_id(server_ask(server, "spawn crate %d ground 5056", i / 3 * 128 + 64));
        *victim_out = i == 4 ? id : *victim_out;
    }
    server_stop(server);
    size_t key_bytes;
    return rig_offset_of(server, DISK_DIFFS, record_key_of(column(1, 39), *victim_out), &key_bytes);
}

static void expect_only_the_middle_fenced(server_process *server) {
    server_start(server, NULL);
    server_send(server, "cell 1 39");
    testing_assert_contains(rig_refusal(server), "cell 1 39 is fenced off");
    server_send(server, "spawn crate 192 ground 5056");
    testing_assert_contains(rig_refusal(server), "fenced off");
    assert_int_equal(count_crates(server, 64), 3);
    assert_int_equal(count_crates(server, 320), 3);
    for (int i = 0; i < 2; i++) {
        const json_t *fenced = json_object_get(server_ask(server, i == 0 ? "health" : "status"), "fenced");
        assert_int_equal(json_array_size(fenced), 1);
        assert_string_equal(json_string_value(json_object_get(json_array_get(fenced, 0), "place")), "cell 1 39");
    }
    server_send(server, "verify");
    assert_string_equal(rig_refusal(server), "the data is damaged in 1 place");
    server_stop(server);
}

static void a_flipped_bit_fences_its_cell_and_an_export_saves_the_rest(void **state) {
    server_process *server = *state;
    terrane_id victim = 0;
    const size_t offset = build_three_cells(server, &victim);
    buffer sound = rig_read(server, "data/data.mdb");
    static const size_t places[] = {0, 1, 16}; /* The key made lower, the key made higher, and the value. */
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        rig_write(server, "data/data.mdb", buffer_slice(&sound));
        rig_flip(server, offset + places[i], 0x80);
        expect_only_the_middle_fenced(server);
    }
    buffer_free(&sound);

    char line[128];
    snprintf(line, sizeof line, "table diffs, cell 1 39, object %" PRIu64 ": the checksum is wrong\n", victim);
    assert_int_equal(server_run(server, WORDS("export", "--output", "out.jsonl")), 1);
    assert_string_equal(server_stdout(server), line);
    assert_false(rig_exists(server, "out.jsonl"));
    rig_run_ok(server, WORDS("export", "--output", "out.jsonl", "--skip-damaged"));
    testing_assert_contains(server_stdout(server), line);
    rig_rename(server, "data", "damaged");
    rig_run_ok(server, WORDS("import", "out.jsonl"));
    server_start(server, NULL);
    assert_int_equal(count_crates(server, 192), 2);
    assert_int_equal(server_status(server, "diffs"), 8);
    server_ask(server, "verify");
    server_stop(server);
}

typedef struct {
    int sound, damaged;
} tally;

static bool add_to_tally(void *context, const disk_record *record) {
    tally *sum = context;
    sum->sound += !record->damaged;
    sum->damaged += record->damaged;
    return true;
}

static void every_bit_of_every_key_is_blamed_on_its_own_cell(void **state) {
    server_process *server = *state;
    terrane_id victim = 0;
    build_three_cells(server, &victim);
    for (int i = 0; i < 9; i++) {
        size_t key_bytes;
        const record_key key = record_key_of(column(i / 3, 39), victim - 4 + (terrane_id)i);
        const size_t offset = rig_offset_of(server, DISK_DIFFS, key, &key_bytes);
        for (size_t bit = 0; bit < 8 * key_bytes; bit++) {
            rig_flip(server, offset + bit / 8, (uint8_t)(1U << bit % 8));
            data_reader reader;
            problem why;
            assert_true(data_reader_open(&reader, testing_join(&server->folder, "data").text, &why));
            const disk_view view = data_reader_view(&reader);
            for (int x = 0; x < 4; x++) {
                const record_key prefix = record_key_prefix(column(x, 39));
                tally sum = {0};
                assert_true(disk_scan_prefix(&view, DISK_DIFFS, record_key_slice(&prefix), add_to_tally, &sum));
                assert_int_equal(sum.damaged, x == i / 3);
                assert_int_equal(sum.sound + sum.damaged, x < 3 ? 3 : 0);
            }
            data_reader_close(&reader);
            rig_flip(server, offset + bit / 8, (uint8_t)(1U << bit % 8));
        }
    }
}

static void a_page_of_noise_gets_a_line_and_no_crash(void **state) {
    server_process *server = *state;
    terrane_id victim = 0;
    const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    const size_t page = build_three_cells(server, &victim) / page_bytes * page_bytes;
    buffer file = rig_read(server, "data/data.mdb");
    testing_random random = {.state = 5};
    for (size_t round = 0; round < 12; round++) {
        for (size_t i = round < 6 ? 16 : 0; i < page_bytes; i++) { /* At first its header is spared. */
            file.data[page + i] = round == 11 ? 0 : (uint8_t)testing_next(&random);
        }
        rig_write(server, "data/data.mdb", buffer_slice(&file));
        assert_int_equal(server_run(server, WORDS("verify", "--json")), 1);
        testing_assert_contains(server_stdout(server), "{\"ok\":false,");
        testing_assert_contains(server_stdout(server), "damaged");
    }
    buffer_free(&file);
}

static void expect_refused_and_untouched(server_process *server, slice bytes, const char *part) {
    rig_write(server, "data/data.mdb", bytes);
    unlink(testing_join(&server->folder, "data/lock.mdb").text);
    buffer before = rig_read(server, "data/data.mdb");
    server_expect_failure(server, NULL, 1, part);
    server_expect_failure(server, WORDS("verify"), 1, part);
    server_expect_failure(server, WORDS("export"), 1, part);
    server_expect_failure(server, WORDS("backup", "copy"), 1, part);
    rig_assert_unchanged(server, "data/data.mdb", &before);
    assert_false(rig_exists(server, "data/lock.mdb") || rig_exists(server, "copy"));
}

static void files_that_are_not_whole_or_not_ours_are_left_byte_for_byte(void **state) {
    server_process *server = *state;
    terrane_id victim = 0;
    build_three_cells(server, &victim);
    buffer file = rig_read(server, "data/data.mdb");
    expect_refused_and_untouched(server, (slice){file.data, 0}, "is empty");
    expect_refused_and_untouched(server, (slice){file.data, 3 * (size_t)sysconf(_SC_PAGESIZE)}, "is truncated");
    expect_refused_and_untouched(server, (slice){file.data + 1, file.size - 1}, "not a Terrane data file");
    const uint8_t format[] = {'f', 'o', 'r', 'm', 'a', 't', 0, 0, 0, DATA_FILE_FORMAT};
    for (uint8_t *at; (at = memmem(file.data, file.size, format, sizeof format)) != NULL;) {
        at[sizeof format - 1]++;
    }
    expect_refused_and_untouched(server, buffer_slice(&file), "use a newer Terrane");
    buffer_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVER_TEST(verify_finds_a_flipped_bit_in_every_table_and_tables_that_disagree),
        SERVER_TEST(a_flipped_bit_fences_its_cell_and_an_export_saves_the_rest),
        SERVER_TEST(every_bit_of_every_key_is_blamed_on_its_own_cell),
        SERVER_TEST(a_page_of_noise_gets_a_line_and_no_crash),
        SERVER_TEST(files_that_are_not_whole_or_not_ours_are_left_byte_for_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
