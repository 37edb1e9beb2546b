/* What the commands that list things share: reading what is stored, and pages. */
#include <inttypes.h>
#include <string.h>

#include "request.h"

static void run_read(disk_read *read, const disk_view *view) {
    admin_read *scan = (admin_read *)read;
    scan->was_read = scan->run(scan, view);
}

static void on_read(disk_read *read) {
    admin_read *scan = (admin_read *)read;
    scan->done(scan, scan->was_read ? NULL : "what is stored cannot be read; 'verify' says more");
}

static void on_earlier_changes_durable(void *context, const char *refusal) {
    admin_read *scan = context;
    if (refusal) {
        scan->done(scan, refusal);
    } else {
        scan->request->storage.read(scan->request->storage.context, &scan->read);
    }
}

void admin_read_stored(admin_read *scan) {
    scan->read = (disk_read){.run = run_read, .done = on_read};
    world_submit(scan->request->w, (world_job){.context = scan, .done = on_earlier_changes_durable});
}

static size_t required_count(const admin_request *request) {
    size_t count = 0;
    while (!request->line.command->parameters[count].optional) {
        count++;
    }
    return count;
}

const char *admin_page_start(const admin_request *request) {
    const size_t index = required_count(request);
    return index < request->line.arguments.count ? request->arguments[index].word : "";
}

void admin_reply_next(admin_request *request, const char *start) {
    const char *name = request->line.command->name;
    buffer line = {0};
    buffer_append(&line, name, strlen(name));
    for (size_t i = 0; i < required_count(request); i++) {
        words_append(&line, request->arguments[i].word);
    }
    if (words_append(&line, start)) {
        admin_reply(request, "next", json_stringn((const char *)line.data, line.size));
    }
    buffer_free(&line);
}

bool admin_page_after_id(const admin_request *request, txn *tx, terrane_id *after_out) {
    const char *word = admin_page_start(request);
    int64_t after = 0;
    const bool is_id = !*word || (words_read_integer(word, &after) && after >= 0);
    *after_out = (terrane_id)after;
    return is_id || txn_refuse(tx, "AFTER_ID must be an id, not '%s'", words_excerpt(word).text);
}

void admin_reply_next_after_id(admin_request *request, terrane_id last) {
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, last);
    admin_reply_next(request, text);
}

static int compare_ids(const void *a, const void *b) {
    const terrane_id first = object_id(*(const object *const *)a), second = object_id(*(const object *const *)b);
    return (first > second) - (first < second);
}

bool admin_take_page(admin_request *request, txn *tx, object_list *things) {
    terrane_id after;
    if (!admin_page_after_id(request, tx, &after)) {
        return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < things->count; i++) {
        if (object_id(things->items[i]) > after) {
            things->items[kept++] = things->items[i];
        }
    }
    if (kept > 0) {
        qsort(things->items, kept, sizeof *things->items, compare_ids);
    }
    things->count = kept < ADMIN_PAGE_ROWS ? kept : ADMIN_PAGE_ROWS;
    if (kept > ADMIN_PAGE_ROWS) {
        admin_reply_next_after_id(request, object_id(things->items[ADMIN_PAGE_ROWS - 1]));
    }
    return true;
}
