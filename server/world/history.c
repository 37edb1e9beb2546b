#include "history.h"

#include <string.h>

#include "support/integer.h"
#include "world_private.h"

#define ENTRIES_PER_READ 16384

static bool is_text(slice text, const char *wanted) {
    return slice_equal(text, slice_of_text(wanted));
}

bool history_matches_entry(const history_filter *wanted, const journal_entry *entry) {
    return (!wanted->by_actor || entry->actor == wanted->actor) &&
           (wanted->account == NULL || is_text(entry->account, wanted->account)) &&
           (wanted->cause == NULL || is_text(entry->cause, wanted->cause)) && entry->wall_ms >= wanted->since_ms &&
           entry->number > wanted->after && (wanted->before == 0 || entry->number < wanted->before);
}

static bool is_near(const history_filter *wanted, terrane_vector low, terrane_vector high) {
    const terrane_vector centre = wanted->centre;
    const terrane_vector offset = {integer_clamp(centre.x, low.x, high.x) - centre.x, 0,
                                   integer_clamp(centre.z, low.z, high.z) - centre.z};
    return terrane_vector_within(offset, wanted->radius_units);
}

static bool matches_place(const history_filter *wanted, const journal_change *change) {
    if (change->subject == SUBJECT_GROUND) {
        return is_near(wanted, change->from, change->at);
    }
    return change->subject == SUBJECT_OBJECT &&
           (is_near(wanted, change->at, change->at) || is_near(wanted, change->from, change->from));
}

bool history_matches_change(const history_filter *wanted, const journal_change *change) {
    bool has_id = wanted->ids[0] == 0;
    for (size_t i = 0; i < HISTORY_MAX_IDS; i++) {
        has_id |= change->subject == SUBJECT_OBJECT && change->id == wanted->ids[i];
    }
    return has_id && (!wanted->by_place || matches_place(wanted, change));
}

/* The tables are read forward, so a stretch is listed and then visited backward. */
typedef struct {
    history_scan *scan;
    ARRAY(journal_entry) entries;
} stretch;

static bool list_record(void *context, const disk_record *record) {
    stretch *listed = context;
    history_scan *scan = listed->scan;
    journal_entry entry = {0};
    const bool has_key = annal_read_key(record->key, &entry.number, &entry.wall_ms);
    if (has_key && entry.number >= scan->before) {
        return false;
    }
    if (has_key && entry.wall_ms < scan->since_ms) {
        scan->ended = true;
        return true;
    }
    slice rest = record->value;
    for (; has_key && journal_next_entry(&rest, &entry); entry.number++) {
        array_push(&listed->entries, entry);
    }
    scan->damaged += record->damaged || rest.size > 0;
    return true;
}

static void read_stretch(disk_read *read, const disk_view *view) {
    history_scan *scan = (history_scan *)read;
    stretch listed = {.scan = scan};
    const record_key from = record_key_of_number((uint64_t)scan->from);
    scan->failed = !view->scan(view->context, DISK_JOURNAL, record_key_slice(&from), list_record, &listed);
    for (size_t i = listed.entries.count; i-- > 0;) {
        if (listed.entries.items[i].number <= scan->after || !scan->visit(scan, &listed.entries.items[i])) {
            scan->ended = true;
            break;
        }
    }
    array_free(&listed.entries);
}

static void read_next_stretch(void *context, const char *refusal) {
    history_scan *scan = context;
    if (refusal != NULL || scan->failed) {
        scan->done(scan, refusal != NULL ? refusal : "the journal cannot be read");
    } else if (scan->ended || scan->before <= scan->w->annals[ANNAL_JOURNAL].extent.dropped + 1) {
        scan->done(scan, NULL);
    } else if (scan->w->stopping) {
        scan->done(scan, "the server is stopping");
    } else {
        scan->from = integer_max(1, scan->before - ENTRIES_PER_READ);
        world_read(scan->w, &scan->read);
    }
}

static void stretch_was_read(disk_read *read) {
    history_scan *scan = (history_scan *)read;
    scan->w->reads_under_way--;
    scan->before = scan->from;
    read_next_stretch(scan, NULL);
}

void history_start(history_scan *scan) {
    const int64_t end = scan->w->annals[ANNAL_JOURNAL].extent.last + 1;
    scan->read = (disk_read){.run = read_stretch, .done = stretch_was_read};
    scan->before = scan->before > 0 ? integer_min(scan->before, end) : end;
    scan->ended = scan->failed = false;
    world_submit(scan->w, (world_job){.context = scan, .done = read_next_stretch});
}

kept_entry *history_keep(const journal_entry *entry) {
    kept_entry *kept = memory_zeroed(1, sizeof *kept + entry->whole.size);
    kept->entry = *entry;
    journal_next_entry(&(slice){memcpy(kept->bytes, entry->whole.data, entry->whole.size), entry->whole.size},
                       &kept->entry);
    return kept;
}
