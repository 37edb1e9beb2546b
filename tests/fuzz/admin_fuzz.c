/* An operator's lines, one a frame, run by a real server with a player online. Each must be answered once, with a line
 * of JSON. Afterwards the server must stop cleanly, and read back what it stored. */
#include <string.h>

#include "admin/command.h"
#include "islet.h"

#define MAX_LINES 8

static islet land;

void fuzz_setup(void) {
    islet_create(&land, ISLET_GUESTS);
}

/* What terrane-admin joins, the server splits into the same words. */
static void check_words(slice line) {
    word_list words = {0}, again = {0};
    buffer joined = {0};
    problem why;
    if (words_split(line, &words, &why)) {
        for (size_t i = 0; i < words.count; i++) {
            assert_true(words_append(&joined, words.items[i]));
        }
        if (joined.size <= ADMIN_MAX_LINE_BYTES && words.count > 0) {
            assert_true(words_split(buffer_slice(&joined), &again, &why));
            assert_int_equal(again.count, words.count);
        }
        for (size_t i = 0; i < again.count; i++) {
            assert_string_equal(again.items[i], words.items[i]);
        }
    }
    words_free(&words);
    words_free(&again);
    buffer_free(&joined);
}

void fuzz_run(const frame *frames, size_t count) {
    islet_restore(&land);
    harness_start(land.rig);
    if (count > 0 && frames[0].tag % 2 == 1) {
        islet_log_in(&land, false);
    }
    bool changed = false;
    for (size_t i = 0; i < count && i < MAX_LINES; i++) {
        check_words(frames[i].data);
        json_t *reply = islet_admin(&land, frames[i].data);
        changed |= admin_is_change(frames[i].data) && json_is_true(json_object_get(reply, "ok"));
        json_decref(reply);
    }
    islet_stop(&land);
    if (changed) {
        islet_assert_readable(&land);
    }
    islet_empty(&land);
}

void fuzz_write_seeds(void) {
    static const char *const lines[] = {
        "spawn chest 20 ground 30 open=true label=\"a \\u00e9\" items=[1,{\"a\":[null,0.5]}] coal=4 heat=0.25",
        "spawn walker 20 3.5 30",
        "set chest owner=12 items=[\"x\"] coal=3",
        "set ann bag={\"ore\":2}",
        "move tower 15 ground 200 90 10 -5",
        "move boat 15 1e1 20",
        "reset tree",
        "destroy boat",
        "object chest",
        "find any 64 120.5 50",
        "height 70 128",
        "cell 0 1",
        "region 0 0",
        "regions -1 -1",
        "teleport ann 30 ground 30",
        "speed ann 100 ghost",
        "players",
        (ISLET_CALL),
        "call stock {\"items\":[1,{\"count\":3}]} --key=second",
        "call stock {} --key refused",
        "events --after 1-5 --limit 1",
        "events --after 1 --wait 0.1",
        "history --actor ann --object chest --cause fill --before 9 --limit 1",
        "revert --actor ann --near 64,128,100 --apply",
        "revert --actor backend --overwrite --duplicate --apply",
        "revert --cause revert --since 60 --apply",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        fuzz_save_frame(strstr(lines[i], "ann") != NULL, fuzz_slice(lines[i]));
    }
    size_t count;
    const admin_command *commands = command_table(&count);
    for (size_t i = 0; i < count; i++) {
        fuzz_save_frame(0, fuzz_slice(commands[i].example));
    }
}
