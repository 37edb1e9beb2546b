/* The diffs whose object the world folder no longer has. */
#include <stdio.h>
#include <string.h>

#include "describe_record.h"
#include "orphans.h"
#include "request.h"

#define HEX_DIGITS "0123456789abcdef"

typedef struct {
    admin_read read;
    record_key from;
    json_t *rows;
    char next[2 * sizeof(record_key) + 1]; /* A key in hexadecimal, or empty. */
} orphan_page;

static bool add_row(void *context, slice key, const loose_record *orphan, const char *name) {
    orphan_page *page = context;
    if (json_array_size(page->rows) < ADMIN_PAGE_ROWS) {
        json_array_append_new(page->rows, describe_loose_record(orphan, name));
        return true;
    }
    for (size_t i = 0; i < key.size; i++) {
        snprintf(page->next + 2 * i, 3, "%02x", key.data[i]);
    }
    return false;
}

static bool read_page(admin_read *read, const disk_view *view) {
    orphan_page *page = (orphan_page *)read;
    return orphans_scan(read->request->w, view, record_key_slice(&page->from), add_row, page);
}

static void reply_with_page(admin_read *read, const char *refusal) {
    orphan_page *page = (orphan_page *)read;
    admin_reply(read->request, "orphans", page->rows);
    if (page->next[0] != '\0') {
        admin_reply_next(read->request, page->next);
    }
    admin_finish(read->request, refusal);
    free(page);
}

static bool read_start(const char *word, record_key *key_out) {
    const size_t length = strlen(word);
    *key_out = (record_key){.size = length / 2};
    if (length % 2 != 0 || key_out->size > sizeof key_out->bytes || strspn(word, HEX_DIGITS) != length) {
        return false;
    }
    for (size_t i = 0; i < key_out->size; i++) {
        key_out->bytes[i] = (uint8_t)strtoul((const char[]){word[2 * i], word[2 * i + 1], '\0'}, NULL, 16);
    }
    return true;
}

void admin_orphans(admin_request *request) {
    orphan_page page = {.read = {.request = request, .run = read_page, .done = reply_with_page}};
    if (!read_start(admin_page_start(request), &page.from)) {
        admin_finish(request, "FROM must be as the 'next' of an earlier reply gives it");
        return;
    }
    page.rows = json_array();
    admin_read_stored(memory_copy(&page, sizeof page));
}

static bool means_all(const admin_request *request) {
    return strcmp(request->arguments[0].word, "all") == 0;
}

static bool applies(const admin_request *request) {
    return request->line.arguments.count > 1;
}

static void on_dropped(void *context, int64_t count, const char *refusal) {
    admin_request *request = context;
    problem none;
    problem_set(&none, "no orphan has the id or name '%s'", words_excerpt(request->arguments[0].word).text);
    admin_reply(request, "dropped", json_integer(count));
    admin_reply(request, "applied", json_boolean(applies(request)));
    admin_finish(request, refusal == NULL && count == 0 && !means_all(request) ? none.text : refusal);
}

void admin_orphans_drop(admin_request *request) {
    const char *word = request->arguments[0].word;
    int64_t number;
    const terrane_id id = words_read_integer(word, &number) && number > 0 ? (terrane_id)number : id_placed(word);
    const orphan_drop_def def = {
        .id = means_all(request) ? 0 : id, .apply = applies(request), .context = request, .done = on_dropped};
    if (!orphans_drop(request->w, def)) {
        admin_finish(request, "orphans are being dropped already; try again when that is done");
    }
}
