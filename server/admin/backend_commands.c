/* `call` and `events`: the two ways between the studio's backend and the rules. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "calls.h"
#include "describe.h"
#include "json_line.h"
#include "outbox.h"
#include "request.h"
#include "resolve.h"

static void call_was_applied(void *context) {
    const admin_request *request = context;
    if (request->listener.applied) {
        request->listener.applied(request->listener.context);
    }
}

static void call_is_done(void *context, const call_outcome *outcome) {
    admin_request *request = context;
    if (outcome->status == CALL_INVALID) {
        admin_finish(request, outcome->result.as.text);
        return;
    }
    if (outcome->status == CALL_DONE) {
        admin_reply(request, "result", describe_value(outcome->result));
    } else {
        json_object_update_new(request->reply, json_line_failure(outcome->result.as.text));
        admin_reply(request, "refused", json_boolean(outcome->status == CALL_REFUSED));
    }
    admin_reply(request, "repeated", json_boolean(outcome->repeated));
    admin_finish(request, NULL);
}

void admin_call(admin_request *request) {
    const admin_argument *key = command_line_option(&request->line, "--key");
    call_def def = {.name = request->arguments[0].word,
                    .key = key ? key->word : NULL,
                    .context = request,
                    .applied = call_was_applied,
                    .done = call_is_done};
    problem why;
    if (!resolve_json(request->arguments[1].word, &def.arguments, &why)) {
        admin_finish(request, why.text);
        return;
    }
    calls_start(request->w, &def);
    terrane_value_free(&def.arguments);
}

/* A cursor is NUMBER-TIME, or only a number. */

static json_t *describe_cursor(outbox_cursor cursor) {
    return cursor.wall_ms < 0 ? json_sprintf("%" PRId64, cursor.number)
                              : json_sprintf("%" PRId64 "-%" PRId64, cursor.number, cursor.wall_ms);
}

static bool read_cursor(const char *word, outbox_cursor *cursor_out) {
    char *number = memory_copy_text(word), *time = strchr(number, '-');
    if (time) {
        *time++ = '\0';
    }
    cursor_out->wall_ms = -1;
    const bool read = words_read_integer(number, &cursor_out->number) && cursor_out->number <= ANNAL_MAX_NUMBER &&
                      (!time || (words_read_integer(time, &cursor_out->wall_ms) && cursor_out->wall_ms >= 0));
    free(number);
    return read;
}

static json_t *describe_event(const outbox_event *event) {
    json_t *row = json_pack("{sI so so so so so}", "number", (json_int_t)event->cursor.number, "cursor",
                            describe_cursor(event->cursor), "time", describe_wall_time(event->cursor.wall_ms),
                            "world_time_s", describe_seconds(event->time_us), "name", json_line_text(event->name),
                            "data", describe_value(event->data));
    if (event->from_number != 0) {
        json_object_set_new(row, "from_zone", json_line_text(event->from_zone));
        json_object_set_new(row, "from_number", json_integer(event->from_number));
    }
    return row;
}

static void events_were_read(void *context, const outbox_page *page) {
    admin_request *request = context;
    if (page->refusal) {
        json_object_update_new(request->reply, json_line_failure(page->refusal));
        admin_reply(request, "cursor_lost", json_boolean(page->cursor_is_lost));
    } else {
        json_t *rows = json_array();
        for (size_t i = 0; i < page->count; i++) {
            json_array_append_new(rows, describe_event(&page->events[i]));
        }
        admin_reply(request, "events", rows);
        admin_reply(request, "cursor", describe_cursor(page->cursor));
    }
    admin_finish(request, NULL);
}

void admin_events(admin_request *request) {
    const admin_argument *after = command_line_option(&request->line, "--after");
    outbox_query query = {.from_oldest = !after,
                          .limit = (size_t)command_line_number(&request->line, "--limit", ADMIN_PAGE_ROWS),
                          .wait_ticks =
                              (uint64_t)ceil(command_line_number(&request->line, "--wait", 0) * TERRANE_TICK_HZ),
                          .abandoned = &request->abandoned,
                          .context = request,
                          .done = events_were_read};
    if (after && !read_cursor(after->word, &query.after)) {
        problem why;
        problem_set(&why, "'%s' is not a cursor that 'events' gave", words_excerpt(after->word).text);
        admin_finish(request, why.text);
        return;
    }
    outbox_read(request->w, &query);
}
