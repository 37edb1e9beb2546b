/* `history` and `revert`, which pick from the journal by the same options. */
#include <math.h>
#include <string.h>

#include "describe_change.h"
#include "json_line.h"
#include "request.h"

#define DEFAULT_HISTORY_ROWS 100
#define MAX_LISTED_BYTES (256 << 10) /* Of the journal in one reply, since the loop turns them into text. */
#define ACCOUNT_PREFIX "account:"

static void read_actor(const char *word, history_filter *wanted) {
    wanted->by_actor = true;
    for (wanted->actor = ACTOR_RULE; wanted->actor <= ACTOR_BACKEND; wanted->actor++) {
        if (wanted->actor != ACTOR_ACCOUNT && strcmp(word, actor_type_name(wanted->actor)) == 0) {
            return;
        }
    }
    wanted->actor = ACTOR_ACCOUNT;
    wanted->account = word + (strncmp(word, ACCOUNT_PREFIX, strlen(ACCOUNT_PREFIX)) == 0 ? strlen(ACCOUNT_PREFIX) : 0);
}

/* The object may be long gone, so the word is taken in all three ways. */
static void read_object(const char *word, history_filter *wanted) {
    int64_t id = 0;
    wanted->ids[0] = id_placed(word);
    wanted->ids[1] = id_player(word);
    wanted->ids[2] = words_read_integer(word, &id) ? (terrane_id)id : 0;
}

static int64_t to_units(double metres) {
    return llround(metres * TERRANE_UNITS_PER_M);
}

static history_filter read_filter(const admin_request *request) {
    const command_line *line = &request->line;
    history_filter wanted = {.after = (int64_t)command_line_number(line, "--after", 0),
                             .before = (int64_t)command_line_number(line, "--before", 0)};
    const admin_argument *given;
    if ((given = command_line_option(line, "--actor"))) {
        read_actor(given->word, &wanted);
    }
    if ((given = command_line_option(line, "--object"))) {
        read_object(given->word, &wanted);
    }
    if ((given = command_line_option(line, "--cause"))) {
        wanted.cause = given->word;
    }
    if ((given = command_line_option(line, "--since"))) {
        wanted.since_ms = world_wall_ms(request->w) - llround(given->number * 1000);
    }
    if ((given = command_line_option(line, "--near"))) {
        wanted.by_place = true;
        wanted.centre = (terrane_vector){to_units(given->centre[0]), 0, to_units(given->centre[1])};
        wanted.radius_units = to_units(given->number);
    }
    return wanted;
}

static bool has_journal(admin_request *request) {
    if (world_has_journal(request->w)) {
        return true;
    }
    admin_finish(request, "this server keeps no journal: it was started with --journal-mb 0");
    return false;
}

typedef struct {
    json_t *rows;
    size_t limit, bytes;
    bool truncated;
} change_list;

static bool is_full(const change_list *list) {
    return json_array_size(list->rows) >= list->limit || list->bytes >= MAX_LISTED_BYTES;
}

static void list_change(change_list *list, const world *w, const journal_entry *entry, const journal_change *change) {
    json_array_append_new(list->rows, describe_change(world_content(w), entry, change));
    list->bytes += change->body.size;
}

/* History. Its rows are made on the workers. */

typedef struct {
    history_scan scan;
    admin_request *request;
    history_filter wanted;
    change_list listed;
} search;

/* A page ends between entries, so that --before can go on from there. */
static bool visit(history_scan *scan, const journal_entry *entry) {
    search *self = (search *)scan;
    if (!history_matches_entry(&self->wanted, entry)) {
        return true;
    }
    const bool was_full = is_full(&self->listed);
    slice rest = entry->changes;
    for (journal_change change; journal_next_change(&rest, &change);) {
        if (history_matches_change(&self->wanted, &change)) {
            if (was_full) {
                self->listed.truncated = true;
                return false;
            }
            list_change(&self->listed, scan->w, entry, &change);
        }
    }
    return true;
}

static void search_is_done(history_scan *scan, const char *refusal) {
    search *self = (search *)scan;
    admin_reply(self->request, "changes", self->listed.rows);
    admin_reply(self->request, "truncated", json_boolean(self->listed.truncated));
    if (scan->damaged > 0) {
        admin_reply(self->request, "damaged", json_integer(scan->damaged));
    }
    admin_finish(self->request, refusal);
    free(self);
}

void admin_history(admin_request *request) {
    if (!has_journal(request)) {
        return;
    }
    search *self = memory_zeroed(1, sizeof *self);
    self->request = request;
    self->wanted = read_filter(request);
    self->listed = (change_list){.rows = json_array(),
                                 .limit = (size_t)command_line_number(&request->line, "--limit", DEFAULT_HISTORY_ROWS)};
    self->scan = (history_scan){.w = request->w,
                                .since_ms = self->wanted.since_ms,
                                .after = self->wanted.after,
                                .before = self->wanted.before,
                                .visit = visit,
                                .done = search_is_done};
    history_start(&self->scan);
}

/* Revert */

typedef struct {
    admin_request *request;
    change_list listed, conflicts, held;
} revert_report;

static void note_reverted(void *context, const journal_entry *entry) {
    revert_report *report = context;
    slice rest = entry->changes;
    for (journal_change change; !report->listed.truncated && journal_next_change(&rest, &change);) {
        report->listed.truncated = is_full(&report->listed);
        if (!report->listed.truncated) {
            list_change(&report->listed, report->request->w, entry, &change);
        }
    }
}

static void note_finding(void *context, const revert_finding *finding) {
    revert_report *report = context;
    change_list *list = finding->reason ? &report->conflicts : &report->held;
    list->truncated = is_full(list);
    if (!list->truncated) {
        json_array_append_new(list->rows, describe_finding(finding));
        list->bytes += pack_value_size(finding->item);
    }
}

static void revert_is_done(void *context, revert_counts counts, const char *refusal) {
    revert_report *report = context;
    admin_request *request = report->request;
    admin_reply(request, "applied", json_boolean(command_line_option(&request->line, "--apply")));
    admin_reply(request, "matched", json_integer(counts.matched));
    admin_reply(request, "reverted", json_integer(counts.reverted));
    admin_reply(request, "changes", report->listed.rows);
    admin_reply(request, "conflicts", report->conflicts.rows);
    admin_reply(request, "held", report->held.rows);
    admin_reply(request, "truncated",
                json_boolean(report->listed.truncated || report->conflicts.truncated || report->held.truncated));
    admin_finish(request, refusal);
    free(report);
}

static change_list empty_list(void) {
    return (change_list){.rows = json_array(), .limit = ADMIN_PAGE_ROWS};
}

void admin_revert(admin_request *request) {
    const command_line *line = &request->line;
    const history_filter wanted = read_filter(request);
    if (!wanted.by_actor && !wanted.by_place && !wanted.cause && wanted.ids[0] == 0 && wanted.after == 0 &&
        !command_line_option(line, "--since")) {
        admin_finish(request, "say what to revert, with --actor, --object, --near, --cause, --since or --after");
    } else if (has_journal(request)) {
        const revert_report report = {request, empty_list(), empty_list(), empty_list()};
        revert_start(request->w, &(revert_def){.wanted = wanted,
                                               .apply = command_line_option(line, "--apply"),
                                               .overwrite = command_line_option(line, "--overwrite"),
                                               .duplicate = command_line_option(line, "--duplicate"),
                                               .abandoned = &request->abandoned,
                                               .context = memory_copy(&report, sizeof report),
                                               .reverted = note_reverted,
                                               .found = note_finding,
                                               .done = revert_is_done});
    }
}
