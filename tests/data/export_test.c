/* Export and import, by the real programs. */
#include <stdio.h>
#include <string.h>

#include "access/token.h"
#include "data_reader.h"
#include "data_rig.h"

#define WORLD_LINE                                                                                                     \
    "{\"type\":\"world\",\"format\":1,\"seed\":324,\"time_us\":5,\"wall_us\":6,\"reserved_ids\":16777216}\n"
#define CRATE(rest) "{\"type\":\"object\",\"id\":\"6917529027641081857\",\"kind\":\"crate\"," rest "}\n"
#define VALUE_LINE "{\"type\":\"value\",\"key\":\"k\",\"value\":\"\xC3\xA9\xF0\x9F\x8C\xB2\"}\n"
#define END_LINE "{\"type\":\"end\"}\n"
#define SAMPLE WORLD_LINE CRATE("\"cell\":[-1,1],\"pos\":[-0.5,2.0,128.0],\"rot\":[90.0,0.0,0.0]") VALUE_LINE END_LINE

static void add_answers(server_process *server, json_t *answers) {
    static const char *const questions[] = {
        "object ada",
        "object first-crate",
        "object first-merchant",
        "object first-enemy",
        "object first-crop",
        "cell 0 0",
        "cell -1 0",
        "cell 0 -1",
        "cell 2 2",
        "cell 0 -3",
        "cell -40 54",
        "find rock 3000 3000 500",
        "find merchant 3000 3000 20000",
        "find merchant -60000 0 9000",
        "height 128 -500",
        "regions",
        "bans",
        "history",
        "events",
        "call note [1] --key first",
    };
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        json_array_append(answers, (json_t *)server_ask(server, "%s", questions[i]));
    }
    json_array_append_new(answers, json_real(server_status(server, "diffs")));
    json_array_append_new(answers, json_real(server_status(server, "diff_bytes")));
    json_array_append_new(answers, json_real(server_status(server, "orphans")));
}

/* What it shows now, and after a login that counts by the index, and after the timers and resets have fallen due. */
static char *served_world(server_process *server) {
    json_t *answers = json_array();
    server_start(server, IN_WORLD_HELD_STILL);
    add_answers(server, answers);
    guest ada;
    guest_join(&ada, server, "ada");
    const json_t *player = json_object_get(server_ask(server, "object ada"), "object");
    const json_t *wood = json_array_get(json_object_get(json_object_get(player, "props"), "inventory"), 0);
    assert_int_equal(json_integer_value(json_object_get(wood, "count")),
                     103); /* It owns two crates and what it carries. */
    server_stop(server);
    guest_leave(&ada);

    server_start(server, IN_WORLD_HELD_STILL);
    const double diffs = server_status(server, "diffs");
    server_ask(server, "time advance 6000");
    assert_int_equal(server_status(server, "diffs"), diffs - 2); /* The crate has rotted, and the enemy is back. */
    server_ask(server, "reset first-crate");
    json_array_append(answers, (json_t *)server_ask(server, "cell 0 -1"));
    server_ask(server, "verify");
    server_stop(server);
    char *text = json_dumps(answers, JSON_INDENT(1));
    json_decref(answers);
    return text;
}

static bool count_record(void *context, const disk_record *record) {
    (void)record;
    ++*(size_t *)context;
    return true;
}

static size_t count_records(const server_process *server, const char *folder, disk_table table) {
    data_reader reader;
    problem why;
    assert_true(data_reader_open(&reader, testing_join(&server->folder, folder).text, &why));
    const disk_view view = data_reader_view(&reader);
    size_t count = 0;
    assert_true(view.scan(view.context, table, (slice){0}, count_record, &count));
    data_reader_close(&reader);
    return count;
}

/* After an import, the first start indexes the props and puts the timer entries right. */
static void assert_tables_match(const server_process *server, const char *folder, bool is_backup) {
    for (disk_table table = 0; table < DISK_TABLE_COUNT; table++) {
        const size_t count = count_records(server, "data", table);
        assert_true(count > 0 || table == DISK_ZONE);
        if (is_backup || (table != DISK_META && table != DISK_INDEX && table != DISK_TIMERS)) {
            assert_int_equal(count_records(server, folder, table), count);
        }
    }
}

static void a_used_token_and_a_ban_hold_after_an_import(void **state) {
    server_process *server = *state;
    server_require_tokens(server);
    server_start(server, NULL);
    const token_text used = token_issue(PROCESS_KEY, "ada", 600), banned = token_issue(PROCESS_KEY, "eve", 600);
    guest ada;
    guest_connect_by_token(&ada, server, used.text);
    guest_wait_until(&ada, TERRANE_PLAYING);
    guest_leave(&ada);
    server_ask(server, "ban eve");
    server_stop(server);

    size_t key_bytes;
    const size_t offset = rig_offset_of(server, DISK_BANS, (record_key){0}, &key_bytes);
    rig_flip(server, offset + key_bytes, 1); /* Mending the damage must not lift the ban. */
    rig_run_ok(server, WORDS("export", "--skip-damaged", "--output", "out.jsonl"));
    testing_assert_contains(server_stdout(server), "table bans: the checksum is wrong, under the key \"eve\"");
    rig_rename(server, "data", "first");
    rig_run_ok(server, WORDS("import", "out.jsonl"));
    server_start(server, NULL);
    guest_expect_refusal(server, used.text, TERRANE_REASON_TOKEN, "used before");
    guest_expect_refusal(server, banned.text, TERRANE_REASON_BANNED, "banned");
    server_stop(server);
}

static void an_import_gives_the_same_export_and_the_same_world(void **state) {
    server_process *server = *state;
    rig_fill_world(server);
    rig_run_ok(server, WORDS("export", "--output", "first.jsonl"));
    buffer first = rig_read(server, "first.jsonl");
    static const char *const parts[] = {
        "\"account\":\"ada\"",
        "\"holder\":\"",
        "\"builder\":\"",
        "\"built\":1,",
        "{\"type\":\"ban\",\"account\":\"mallory\"}",
        "{\"type\":\"logins\",\"account\":\"ada\",\"resumable\":\"",
        "\"offset\":[0.25,1.0,-0.5]",
        "\"parked\":true",
        "\"district\":[",
        "\"destroyed\":true",
        "\"home\":{\"cell\":[0,-1]}",
        "\"orphan\":true",
        "\"type\":\"ground\"",
        "\"since_us\":{\"alive\"",
        "\"count\":2,\"id\":{\"$int\":\"",
        "\"tenth\":0.1,\"whole\":2.0",
        "[{\"$map\":{\"$int\":\"5\"}},{\"$map\":{\"$map\":{\"a\":1}}},{\"$int\":\"-9223372036854775808\"},1e+300,",
        "1e+300,\"123\"]",
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        testing_assert_contains((const char *)first.data, parts[i]);
    }
    rig_run_ok(server, WORDS("import", "first.jsonl", "--data", "second"));
    rig_run_ok(server, WORDS("verify", "--data", "second"));
    rig_run_ok(server, WORDS("export", "--data", "second"));
    assert_string_equal(server_stdout(server), (const char *)first.data);
    buffer_free(&first);
    rig_run_ok(server, WORDS("backup", "copy"));
    assert_tables_match(server, "copy", true);
    assert_tables_match(server, "second", false);

    char *original = served_world(server);
    rig_rename(server, "data", "first");
    rig_rename(server, "second", "data");
    char *imported = served_world(server);
    assert_string_equal(imported, original);
    free(imported);
    free(original);
}

static void assert_holds(const json_t *reply, const char *part) {
    char *text = json_dumps(reply, JSON_COMPACT);
    testing_assert_contains(text, part);
    free(text);
}

static void a_wipe_keeps_accounts_orders_and_bans_on_a_new_map(void **state) {
    server_process *server = *state;
    rig_fill_world(server);
    server_start(server, IN_WORLD_HELD_STILL);
    server_ask(server, "teleport ada 5000 -900 5000");
    server_ask(server, "set ada inventory=[{\"kind\":\"crown\",\"count\":1}]");
    server_ask(server, "export kept.jsonl --scope accounts,bans");
    server_ask(server, "export all.jsonl");
    server_send(server, "export none.jsonl --scope acounts");
    testing_assert_contains(rig_refusal(server), "world,accounts,bans,values");
    server_stop(server);

    buffer kept = rig_read(server, "kept.jsonl");
    assert_null(strstr((const char *)kept.data, "\"cell\""));
    assert_null(strstr((const char *)kept.data, "motto"));
    rig_run_ok(server, WORDS("import", "all.jsonl", "--data", "by-import", "--scope", "accounts,bans"));
    rig_run_ok(server, WORDS("export", "--data", "by-import"));
    assert_string_equal(strchr(server_stdout(server), '\n'), strchr((const char *)kept.data, '\n'));
    buffer_free(&kept);

    rig_rename(server, "data", "old");
    rig_run_ok(server, WORDS("import", "kept.jsonl"));
    sim_run_to_success(WORDS("sh", "-c",
                             "cd \"$0\"/world && sed -i 's/seed = 324/seed = 7/' world.lua && rm rules/sample.lua",
                             server->folder.text));
    server_start(server, IN_WORLD_HELD_STILL);
    assert_int_equal(server_status(server, "diffs"), 0);
    assert_holds(server_ask(server, "bans"), "mallory");
    assert_holds(server_ask(server, "call note [1] --key first"), "\"result\":[1],\"repeated\":true");
    assert_holds(server_ask(server, "events --after 0"), "noted");
    assert_holds(server_ask(server, "history"), "\"changes\":[]");
    guest ada;
    guest_join(&ada, server, "ada");
    assert_holds(server_ask(server, "object ada"), "crown");
    assert_holds(server->reply, "\"pos\":[0.0,"); /* At the spawn. */
    server_ask(server, "verify");
    server_stop(server);
    guest_leave(&ada);
    server_expect_failure(server, NULL, 1, "it was made with seed 7");

    rig_run_ok(server, WORDS("export", "--data", "old", "--scope", "world,values"));
    testing_assert_contains(server_stdout(server), "motto");
    assert_null(strstr(server_stdout(server), "\"account\""));
}

static void a_generated_object_that_a_traveller_carries_keeps_its_home(void **state) {
    server_process *server = *state;
    rig_fill_world(server);
    testing_write_file(&server->folder, "world/rules/load.lua",
                       "terrane.on_call('load', function()\n"
                       "    local rock = terrane.find({ x = 3000, z = 3000 }, 256, 'rock')[1]\n"
                       "    rock:attach(terrane.object('first-merchant'), { y = 2 })\n"
                       "end)\n");
    server_start(server, IN_WORLD_HELD_STILL);
    server_ask(server, "call load {}");
    server_ask(server, "verify");
    char *original = json_dumps(server_ask(server, "find rock 3000 3000 256"), 0);
    server_ask(server, "export out.jsonl");
    server_stop(server);
    rig_rename(server, "data", "first");
    rig_run_ok(server, WORDS("import", "out.jsonl"));
    server_start(server, IN_WORLD_HELD_STILL);
    char *imported = json_dumps(server_ask(server, "find rock 3000 3000 256"), 0);
    assert_string_equal(imported, original);
    server_stop(server);
    free(imported);
    free(original);
}

static void a_running_server_exports_to_a_new_file_only(void **state) {
    server_process *server = *state;
    server_start(server, NULL);
    server_ask(server, "spawn crate -0.5 2 128");
    assert_int_equal(json_integer_value(json_object_get(server_ask(server, "export out.jsonl"), "lines")), 4);
    buffer text = rig_read(server, "out.jsonl");
    testing_assert_contains((const char *)text.data, "\"kind\":\"crate\",\"cell\":[-1,1],\"pos\":[-0.5,2.0,128.0]");
    server_send(server, "export out.jsonl");
    testing_assert_contains(rig_refusal(server), "File exists");
    rig_assert_unchanged(server, "out.jsonl", &text);
    server_stop(server);
}

static void a_mistake_names_its_line_and_leaves_nothing(void **state) {
    server_process *server = *state;
    static const char *const cases[][2] = {
        {"", "in.jsonl:1: the file is empty"},
        {END_LINE, "in.jsonl:1: an export starts with"},
        {"{\"type\":\"world\",\"format\":2}\n", "use a newer Terrane"},
        {WORLD_LINE VALUE_LINE, "in.jsonl:2: the file is cut short"},
        {WORLD_LINE "{\"type\":\"val", "in.jsonl:2: the file is cut short"},
        {WORLD_LINE END_LINE VALUE_LINE, "in.jsonl:3: there is more after"},
        {"{\n \"type\": \"world\"\n}\n", "as from jq -c"},
        {WORLD_LINE "{\"type\":\"value\",\"key\":\"caf\xE9\",\"value\":1}\n" END_LINE, "save the file as UTF-8"},
        {WORLD_LINE "{\"type\":\"ban\",\"account\":\"eve \"}\n", "cannot start or end with a space"},
        {WORLD_LINE "{\"type\":\"logins\",\"account\":\"a\",\"resumable\":\"12\",\"used_until_ms\":0,\"used\":[]}\n",
         "'resumable' must be 32 hex digits"},
        {WORLD_LINE "{\"type\":\"object\",\"id\":\"5\",\"kind\":\"a\",\"cell\":[0,0]}\n", "past the world's edge"},
        {WORLD_LINE "{\"type\":\"object\",\"id\":\"2305843146652647429\",\"kind\":\"a\",\"pos\":[0,0,0],"
                    "\"home\":{\"cell\":[5,5]}}\n",
         "'home' must be cell 0 0, where this id is generated"},
        {WORLD_LINE "{\"type\":\"journal\",\"number\":1,\"wall_ms\":1,\"entries\":\"AAAA\"}\n",
         "not as it was exported"},
        {WORLD_LINE "{\"type\":\"thing\"}\n", "in.jsonl:2: unknown type 'thing'"},
        {WORLD_LINE "\n" CRATE("\"pos\":[0,0,0],\"prop\":{}"), "in.jsonl:3: unknown field 'prop'"},
        {WORLD_LINE CRATE("\"cell\":[0,0]"), "'pos' is missing"},
        {WORLD_LINE CRATE("\"pos\":[0,0,2e9]"), "'pos' must be three numbers"},
        {WORLD_LINE CRATE("\"cell\":[0,0],\"pos\":[-1,0,0]"), "'pos' is in cell [-1, 0]"},
        {WORLD_LINE CRATE("\"pos\":[0,0,0],\"props\":{\"a\":[[[[[[[[[1]]]]]]]]]}"), "nested more than 8 deep"},
        {WORLD_LINE CRATE("\"pos\":[0,0,0]") CRATE("\"pos\":[500,0,0]"), "in.jsonl:3: line 2 has this one already"},
        {WORLD_LINE "{\"type\":\"object\",\"id\":6917529027641082000,\"kind\":\"a\"}\n", "'id' must be in quotes"},
        {WORLD_LINE "{\"type\":\"object\",\"id\":\"6917529027741081857\",\"kind\":\"a\",\"pos\":[0,0,0]}\n",
         "'reserved_ids'"},
        {WORLD_LINE "{\"type\":\"ground\",\"cell\":[0,0],\"raised\":[{\"first\":4488,\"metres\":[1,1]}]}\n",
         "0 to 4487"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        testing_write_file(&server->folder, "in.jsonl", cases[i][0]);
        server_expect_failure(server, WORDS("import", "in.jsonl"), 1, cases[i][1]);
        assert_false(rig_exists(server, "data"));
    }
    testing_write_file(&server->folder, "in.jsonl", SAMPLE);
    rig_run_ok(server, WORDS("import", "in.jsonl"));
    buffer before = rig_read(server, "data/data.mdb");
    server_expect_failure(server, WORDS("import", "in.jsonl"), 1, "is not empty");
    rig_assert_unchanged(server, "data/data.mdb", &before);
}

static void files_are_read_as_editors_and_windows_save_them(void **state) {
    server_process *server = *state;
    static const char *const recipes[] = {
        "sed 's/$/\\r/'",
        "tr '\\n' '\\r'",
        "head -c -1",
        "sed 's/^/  /; G'",
        "sed '1s/^/\\xEF\\xBB\\xBF/'",
        "sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16",
        "iconv -f UTF-8 -t UTF-16BE",
    };
    testing_write_file(&server->folder, "plain.jsonl", SAMPLE);
    const testing_path data = testing_join(&server->folder, "data");
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        char command[256];
        snprintf(command, sizeof command, "cd \"$0\" && (%s) <plain.jsonl >saved.jsonl", recipes[i]);
        sim_run_to_success(WORDS("sh", "-c", command, server->folder.text));
        rig_run_ok(server, WORDS("import", "saved.jsonl"));
        rig_run_ok(server, WORDS("export"));
        assert_string_equal(server_stdout(server), SAMPLE);
        testing_remove_folder(&data);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVER_TEST(an_import_gives_the_same_export_and_the_same_world),
        SERVER_TEST(a_used_token_and_a_ban_hold_after_an_import),
        SERVER_TEST(a_wipe_keeps_accounts_orders_and_bans_on_a_new_map),
        SERVER_TEST(a_generated_object_that_a_traveller_carries_keeps_its_home),
        SERVER_TEST(a_running_server_exports_to_a_new_file_only),
        SERVER_TEST(a_mistake_names_its_line_and_leaves_nothing),
        SERVER_TEST(files_are_read_as_editors_and_windows_save_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
