/* An export in JSON Lines. Each frame is a line, and the first one's tag says how the file was saved. What is refused
 * must have a reason. What is accepted must export without damage, to lines that import to the same again, and a real
 * server must refuse to start on it with a reason, or run on it, answer, and stop cleanly. */
#include <string.h>

#include "archive.h"
#include "islet.h"

enum { TAG_RETURNS = 1, TAG_UTF16 = 2, TAG_SERVE = 4 };

#define TOKEN_ID "\"00112233445566778899aabbccddeeff\""

static islet land;

void fuzz_setup(void) {
    islet_create(&land, ISLET_GUESTS);
}

static void append_text(buffer *file, slice text, bool wide) {
    for (size_t i = 0; i < text.size; i++) {
        buffer_append(file, (uint8_t[]){text.data[i], 0}, wide ? 2 : 1);
    }
}

/* Onto the empty disk. */
static bool import(slice file, problem *why) {
    fake_disk *fake = harness_disk(land.rig);
    FILE *in = fmemopen((void *)file.data, file.size, "r");
    assert_non_null(in);
    json_t *result = json_object();
    const bool accepted = archive_read(in, "in", SCOPE_ALL, fake_disk_interface(fake), result, why);
    assert_true(accepted || strncmp(why->text, "in:", strlen("in:")) == 0);
    json_decref(result);
    fclose(in);
    if (accepted) {
        fake_disk_step(fake);
    }
    fake_disk_restart(fake);
    return accepted;
}

static char *export_soundly(void) {
    problem why;
    char *text = NULL;
    if (!islet_export(&land, &text, &why)) {
        fail_msg("what was imported cannot be exported: %s", why.text);
    }
    return text;
}

static void check_round_trip(void) {
    char *first = export_soundly();
    islet_empty(&land);
    problem why;
    if (!import(fuzz_slice(first), &why)) {
        fail_msg("%s\n%s", why.text, first);
    }
    char *second = export_soundly();
    assert_string_equal(first, second);
    free(first);
    free(second);
}

void fuzz_run(const frame *frames, size_t count) {
    buffer file = {0};
    for (size_t i = 0; i < count; i++) {
        append_text(&file, frames[i].data, frames[0].tag & TAG_UTF16);
        append_text(&file, fuzz_slice(frames[0].tag & TAG_RETURNS ? "\r\n" : "\n"), frames[0].tag & TAG_UTF16);
    }
    problem why;
    if (count > 0 && import(buffer_slice(&file), &why)) {
        check_round_trip();
        if (frames[0].tag & TAG_SERVE) {
            islet_serve(&land, false);
        }
        islet_empty(&land);
    }
    buffer_free(&file);
}

static void save_lines(uint8_t tag, const slice *lines, size_t count) {
    buffer input = {0};
    for (size_t i = 0; i < count; i++) {
        frame_append(&input, tag, lines[i]);
    }
    fuzz_save_seed(&input);
}

/* The whole export, and each line by itself between the first and the last. */
void fuzz_write_seeds(void) {
    islet_restore(&land);
    char *text = export_soundly(), *rest = text;
    ARRAY(slice) lines = {0};
    array_push(&lines, fuzz_slice(strsep(&rest, "\n")));
    for (const char *line; (line = strsep(&rest, "\n"))[0] != '\0';) {
        array_push(&lines, fuzz_slice(line));
    }
    save_lines(TAG_SERVE, lines.items, lines.count);
    save_lines(TAG_RETURNS | TAG_UTF16, lines.items, lines.count);
    for (size_t i = 1; i + 1 < lines.count; i++) {
        save_lines(0, (slice[]){lines.items[0], lines.items[i], lines.items[lines.count - 1]}, 3);
    }
    const slice logins = fuzz_slice("{\"type\":\"logins\",\"account\":\"ann\",\"resumable\":" TOKEN_ID
                                    ",\"used_until_ms\":5,\"used\":[{\"id\":" TOKEN_ID ",\"expires_ms\":9}]}");
    save_lines(TAG_SERVE, (slice[]){lines.items[0], logins, lines.items[lines.count - 1]}, 3);
    array_free(&lines);
    free(text);
}
