#include "data_rig.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "data_reader.h"
#include "database.h"
#include "stored.h"

static const char rules[] =
    "terrane.on_timer('crate', 'rot', function(crate) crate:destroy() end)\n"
    "terrane.on_timer('crate', 'jam', function() error('jammed') end)\n"
    "terrane.on_call('note', function(data) terrane.emit('noted', data) return data end)\n"
    "terrane.on_join(function(player, is_new)\n"
    "    if not is_new then return end\n"
    "    terrane.spawn('crop', { x = 1, z = 1 }, { owner = player.id }):attach(player, { x = 0, y = 2, z = 0 })\n"
    "    local boat = terrane.spawn('boat', { x = 300, z = 300 })\n"
    "    terrane.spawn('crate', { x = 300, z = 300 }):attach(boat, { x = 0.25, y = 1, z = -0.5 }, { yaw = 33 })\n"
    "    local old = terrane.spawn('crate', { x = -5000.001, z = 7000 })\n"
    "    old.owner = player.id\n"
    "    old:set_timer('rot', 5000, { whole = 2.0, count = 2, tenth = 0.1, id = player.id })\n"
    "    terrane.spawn('crate', { x = 40, z = 40 }):set_timer('jam', 1)\n"
    "    terrane.raise_ground({ x = 128, z = -500 }, 6, 2.5, 3)\n"
    "    terrane.set('motto', 'caf\\u{e9} \\u{1F332} \"quoted\"\\n')\n"
    "    terrane.set('odd', { { ['$int'] = '5' }, { ['$map'] = { a = 1 } }, math.mininteger, 1e300, '123' })\n"
    "end)\n"
    "terrane.on_join(function(player)\n"
    "    player.inventory = { { kind = 'wood', count = 100 + #terrane.lookup('owner', player.id) } }\n"
    "end)\n";

static const char passing_content[] = "\nkind('statue', { props = { height = { type = 'number' } } })\n"
                                      "place('old-statue', { kind = 'statue', x = 900, z = 900 })\n";

static void write_world(const server_process *server, const char *addition) {
    const testing_path world = testing_join(&server->folder, "world");
    sim_copy_default_world(&world);
    testing_write_file(&world, "rules/sample.lua", rules);
    buffer text = rig_read(server, "world/world.lua");
    buffer_append(&text, addition, strlen(addition));
    rig_write(server, "world/world.lua", buffer_slice(&text));
    buffer_free(&text);
}

static terrane_id find_generated(server_process *server, const char *kind_name, int radius_m) {
    const json_t *found = json_object_get(server_ask(server, "find %s 3000 3000 %d", kind_name, radius_m), "objects");
    for (size_t i = 0; i < json_array_size(found); i++) {
        if (json_object_get(json_array_get(found, i), "name") == NULL) {
            return strtoull(json_string_value(json_object_get(json_array_get(found, i), "id")), NULL, 10);
        }
    }
    fail_msg("no %s was generated there", kind_name);
    return 0;
}

void rig_fill_world(server_process *server) {
    write_world(server, passing_content);
    server_require_tokens(server);
    server_start(server, IN_WORLD);
    guest ada;
    guest_join(&ada, server, "ada");
    guest_build_and_wait(&ada);
    server_ask(server, "ban mallory");
    server_ask(server, "call note [1] --key first");
    server_ask(server, "time advance 10");
    server_ask(server, "move first-crate -2049.00002 ground 0.5 90 10 20");
    server_ask(server, "move first-merchant 40000 ground 40000");
    server_ask(server, "move %" PRIu64 " 1 ground -300", find_generated(server, "rock", 500));
    server_ask(server, "move %" PRIu64 " -60000 ground 0", find_generated(server, "merchant", 20000));
    server_ask(server, "destroy first-tree");
    server_ask(server, "set first-chest opened=true");
    server_ask(server, "set first-enemy alive=false");
    server_ask(server, "set first-crop growth=0.25");
    server_ask(server, "spawn statue 900 ground 901 height=3");
    server_ask(server, "move old-statue 2000 ground 900");
    server_stop(server);
    guest_leave(&ada);

    write_world(server, "");
    server_start(server, IN_WORLD_HELD_STILL);
    server_ask(server, "cell 7 7");
    server_ask(server, "cell 15 7");
    assert_int_equal(server_status(server, "orphans"), 2);
    server_stop(server);
}

void rig_start_on_bad_disk(server_process *server) {
    static char options[1024];
    const char *given = getenv("ASAN_OPTIONS");
    snprintf(options, sizeof options, "ASAN_OPTIONS=%s:verify_asan_link_order=0", given != NULL ? given : "");
    static const char *const variables[] = {"LD_PRELOAD=" BAD_DISK_LIBRARY, options, NULL};
    server->variables = variables;
    server_start(server, WORDS("--http", "127.0.0.1:0"));
}

void rig_set(const server_process *server, const char *flag, bool on) {
    const testing_path path = testing_join(&server->folder, flag);
    assert_int_equal(on ? mkdir(path.text, 0700) : rmdir(path.text), 0);
}

buffer rig_read(const server_process *server, const char *name) {
    const int file = open(testing_join(&server->folder, name).text, O_RDONLY | O_CLOEXEC);
    assert_true(file >= 0);
    const size_t size = (size_t)lseek(file, 0, SEEK_END);
    buffer bytes = {0};
    assert_int_equal(pread(file, buffer_extend(&bytes, size + 1), size, 0), size);
    bytes.data[--bytes.size] = '\0';
    close(file);
    return bytes;
}

void rig_write(const server_process *server, const char *name, slice bytes) {
    const int file = open(testing_join(&server->folder, name).text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    assert_int_equal(write(file, bytes.data, bytes.size), bytes.size);
    close(file);
}

void rig_rename(const server_process *server, const char *from, const char *to) {
    assert_int_equal(rename(testing_join(&server->folder, from).text, testing_join(&server->folder, to).text), 0);
}

bool rig_exists(const server_process *server, const char *name) {
    return access(testing_join(&server->folder, name).text, F_OK) == 0;
}

void rig_assert_unchanged(const server_process *server, const char *name, buffer *before) {
    buffer after = rig_read(server, name);
    assert_true(slice_equal(buffer_slice(before), buffer_slice(&after)));
    buffer_free(&after);
    buffer_free(before);
}

void rig_commit(const server_process *server, buffer *batch) {
    data_folder folder;
    problem why;
    assert_true(data_folder_open(&folder, testing_join(&server->folder, "data").text, &why));
    database *db = database_open(&folder, &why);
    assert_true(database_commit(db, batch, 1, &why));
    database_close(db);
    data_folder_close(&folder);
    buffer_free(batch);
}

/* Leaves the reader open, since the key and value lie in its map. */
static void find(data_reader *reader, const server_process *server, disk_table table, slice sought, MDB_val found[2]) {
    problem why;
    MDB_cursor *cursor;
    assert_true(data_reader_open(reader, testing_join(&server->folder, "data").text, &why));
    assert_int_equal(mdb_cursor_open(reader->txn, reader->file.tables[table], &cursor), 0);
    found[0] = stored_bytes(sought);
    assert_int_equal(mdb_cursor_get(cursor, &found[0], &found[1], sought.size > 0 ? MDB_SET_KEY : MDB_FIRST), 0);
    mdb_cursor_close(cursor);
}

buffer rig_get(const server_process *server, disk_table table, record_key key) {
    data_reader reader;
    MDB_val found[2];
    find(&reader, server, table, record_key_slice(&key), found);
    buffer value = {0};
    buffer_append(&value, found[1].mv_data, found[1].mv_size - DISK_CHECKSUM_BYTES);
    data_reader_close(&reader);
    return value;
}

/* An LMDB page starts with its number. */
size_t rig_offset_of(const server_process *server, disk_table table, record_key key, size_t *key_bytes_out) {
    data_reader reader;
    MDB_val found[2];
    find(&reader, server, table, record_key_slice(&key), found);
    const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE), within = (uintptr_t)found[0].mv_data % page_bytes;
    size_t page;
    memcpy(&page, (const uint8_t *)found[0].mv_data - within, sizeof page);
    *key_bytes_out = found[0].mv_size;
    data_reader_close(&reader);
    return page * page_bytes + within;
}

void rig_flip(const server_process *server, size_t offset, uint8_t mask) {
    const int file = open(testing_join(&server->folder, "data/data.mdb").text, O_RDWR | O_CLOEXEC);
    uint8_t byte = 0;
    assert_int_equal(pread(file, &byte, 1, (off_t)offset), 1);
    byte ^= mask;
    assert_int_equal(pwrite(file, &byte, 1, (off_t)offset), 1);
    close(file);
}

void rig_run_ok(server_process *server, const char *const *arguments) {
    if (server_run(server, arguments) != 0) {
        print_error("%s", server_stdout(server));
        fail_msg("%s failed: %s", arguments[0], server_stderr(server));
    }
}

const char *rig_refusal(server_process *server) {
    const json_t *reply = server_receive(server, PROCESS_PATIENCE_MS);
    assert_true(json_is_false(json_object_get(reply, "ok")));
    return json_string_value(json_object_get(reply, "error"));
}

void rig_await_health(server_process *server, bool healthy) {
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    for (const json_t *ok = NULL; ok != json_boolean(healthy); process_sleep_us(5000)) {
        assert_true(process_now_ms() < deadline_ms);
        server_send(server, "health");
        ok = json_object_get(server_receive(server, PROCESS_PATIENCE_MS), "ok");
    }
}
