#include "access.h"

#include <string.h>

#include "accounts.h"
#include "batch.h"
#include "log.h"

typedef struct {
    access_visitor *visit; /* NULL once cancelled. */
    void *context;
} waiting_visit;

struct access_entry {
    disk_read read;
    world *w;
    char name[ACCOUNT_MAX_BYTES + 1];
    bool loaded, unreadable;
    access_record record;
    ARRAY(waiting_visit) waiting;
    uint64_t batch; /* Of its last change. Until that is durable, a read would miss it. */
};

static slice key_of(const access_entry *entry) {
    return slice_of_text(entry->name);
}

/* The record: [login or nil, spent_until_ms, [[id, expires_ms], ...]], and then any zone. */

bool access_unpack_logins(const msgpack_object *root, access_record *record) {
    const msgpack_object *login = unpack_at(root, 0), *spent = unpack_at(root, 2);
    record->resumable = unpack_exactly(login, record->login, TOKEN_ID_BYTES);
    if (spent == NULL || spent->type != MSGPACK_OBJECT_ARRAY || spent->via.array.size > ACCESS_MAX_SPENT ||
        (!record->resumable && login->type != MSGPACK_OBJECT_NIL) ||
        !unpack_integer(unpack_at(root, 1), 0, INT64_MAX, &record->spent_until_ms)) {
        return false;
    }
    int64_t zone_seen = 0;
    if (unpack_at(root, 3) != NULL && !unpack_integer(unpack_at(root, 3), 1, ZONES_MAX, &zone_seen)) {
        return false;
    }
    record->zone = (zone_number)zone_seen;
    for (const msgpack_object *row; (row = unpack_at(spent, record->spent_count)) != NULL;) {
        spent_token *one = &record->spent[record->spent_count++];
        if (!unpack_exactly(unpack_at(row, 0), one->id, TOKEN_ID_BYTES) ||
            !unpack_integer(unpack_at(row, 1), 0, INT64_MAX, &one->expires_ms)) {
            return false;
        }
    }
    return true;
}

void access_put_logins(buffer *batch, slice name, const access_record *record, buffer *scratch) {
    scratch->size = 0;
    pack_array(scratch, record->zone != 0 ? 4 : 3);
    if (record->resumable) {
        pack_binary(scratch, (slice){record->login, TOKEN_ID_BYTES});
    } else {
        pack_nil(scratch);
    }
    pack_integer(scratch, record->spent_until_ms);
    pack_array(scratch, record->spent_count);
    for (size_t i = 0; i < record->spent_count; i++) {
        pack_array(scratch, 2);
        pack_binary(scratch, (slice){record->spent[i].id, TOKEN_ID_BYTES});
        pack_integer(scratch, record->spent[i].expires_ms);
    }
    if (record->zone != 0) {
        pack_integer(scratch, record->zone);
    }
    batch_put(batch, DISK_LOGINS, name, buffer_slice(scratch));
}

void access_put_ban(buffer *batch, slice name) {
    static const uint8_t empty_map = 0x80;
    batch_put(batch, DISK_BANS, name, (slice){&empty_map, 1});
}

static void store_logins(access_entry *entry) {
    access_put_logins(&entry->w->book.batch, key_of(entry), &entry->record, &entry->w->scratch);
    entry->batch = ledger_open_batch(&entry->w->book);
}

/* Reading. A name that is a prefix of others comes before them, so the first record decides. */

static bool visit_ban(void *context, const disk_record *found) {
    access_entry *entry = context;
    entry->record.banned = slice_equal(found->key, key_of(entry));
    return false;
}

static bool visit_logins(void *context, const disk_record *found) {
    access_entry *entry = context;
    unpacker reader = {0};
    msgpack_object root;
    if (slice_equal(found->key, key_of(entry)) &&
        (found->damaged || !unpack(&reader, found->value, &root) || !access_unpack_logins(&root, &entry->record))) {
        entry->record = (access_record){.damaged = true};
    }
    unpacker_free(&reader);
    return false;
}

static void read_entry(disk_read *read, const disk_view *view) {
    access_entry *entry = (access_entry *)read;
    entry->unreadable = !view->scan(view->context, DISK_LOGINS, key_of(entry), visit_logins, entry) ||
                        !view->scan(view->context, DISK_BANS, key_of(entry), visit_ban, entry);
}

static void take_entry(disk_read *read) {
    access_entry *entry = (access_entry *)read;
    entry->w->reads_under_way--;
    if (entry->record.damaged) {
        log_error("the record of the logins of %s is damaged; `kick` starts it afresh", entry->name);
    }
    for (size_t i = 0; i < entry->waiting.count; i++) {
        const waiting_visit next = entry->waiting.items[i];
        if (next.visit != NULL) {
            next.visit(next.context, entry->unreadable ? NULL : entry);
        }
    }
    array_free(&entry->waiting);
    entry->loaded = true;
}

static access_entry *open_entry(world *w, const char *name) {
    access_entry *entry = id_map_get(&w->access, id_player(name));
    if (entry == NULL) {
        entry = memory_copy(&(access_entry){.read = {.run = read_entry, .done = take_entry}, .w = w}, sizeof *entry);
        memcpy(entry->name, name, strlen(name) + 1);
        id_map_put(&w->access, id_player(name), entry);
        world_read(w, &entry->read);
    }
    return entry;
}

access_entry *access_find(world *w, const char *name) {
    access_entry *entry = open_entry(w, name);
    return entry->loaded && !entry->unreadable ? entry : NULL;
}

void access_visit(world *w, const char *name, access_visitor *visit, void *context) {
    access_entry *entry = open_entry(w, name);
    if (strcmp(entry->name, name) != 0) {
        visit(context, NULL); /* Two names with one id, of which only one can ever play. */
    } else if (entry->loaded) {
        visit(context, entry->unreadable ? NULL : entry);
    } else {
        array_push(&entry->waiting, (waiting_visit){visit, context});
    }
}

void access_cancel(world *w, const char *name, const void *context) {
    const access_entry *entry = id_map_get(&w->access, id_player(name));
    for (size_t i = 0; entry != NULL && i < entry->waiting.count; i++) {
        if (entry->waiting.items[i].context == context) {
            entry->waiting.items[i].visit = NULL;
        }
    }
}

/* A login takes its record along to another zone, so a cluster keeps thousands, and looks at them seldom. */
static bool may_cross(const access_entry *entry) {
    return entry->w->border != NULL && id_map_get(&entry->w->accounts, id_player(entry->name)) != NULL;
}

void access_evict(world *w) {
    if (w->border != NULL && w->clock.tick % TERRANE_TICK_HZ != 0) {
        return;
    }
    ARRAY(access_entry *) idle = {0};
    size_t cursor = 0;
    for (access_entry *entry; (entry = id_map_next(&w->access, &cursor)) != NULL;) {
        if (entry->loaded && ledger_is_durable(&w->book, entry->batch) && !may_cross(entry)) {
            array_push(&idle, entry);
        }
    }
    for (size_t i = 0; i < idle.count; i++) {
        free(id_map_remove(&w->access, id_player(idle.items[i]->name)));
    }
    array_free(&idle);
}

void access_free(world *w) {
    id_map_free_with_values(&w->access);
}

/* Tokens */

const access_record *access_get(const access_entry *entry) {
    return &entry->record;
}

bool access_is_spent(const access_record *record, const token_claim *claim) {
    for (size_t i = 0; i < record->spent_count; i++) {
        if (memcmp(record->spent[i].id, claim->id, TOKEN_ID_BYTES) == 0) {
            return true;
        }
    }
    return claim->expires_ms <= record->spent_until_ms;
}

/* A forgotten token stays spent, by its expiry: also when the wall clock is set back. */
static void make_room(access_record *record, int64_t wall_ms) {
    while (record->spent_count > 0) {
        spent_token *first = record->spent;
        for (size_t i = 1; i < record->spent_count; i++) {
            first = record->spent[i].expires_ms < first->expires_ms ? &record->spent[i] : first;
        }
        if (first->expires_ms > wall_ms && record->spent_count < ACCESS_MAX_SPENT) {
            return;
        }
        if (first->expires_ms > record->spent_until_ms) {
            record->spent_until_ms = first->expires_ms;
        }
        *first = record->spent[--record->spent_count];
    }
}

void access_spend(access_entry *entry, const token_claim *claim, int64_t wall_ms) {
    access_record *record = &entry->record;
    make_room(record, wall_ms);
    spent_token *added = &record->spent[record->spent_count++];
    memcpy(added->id, claim->id, TOKEN_ID_BYTES);
    added->expires_ms = claim->expires_ms;
    memcpy(record->login, claim->id, TOKEN_ID_BYTES);
    record->resumable = true;
    store_logins(entry);
}

void access_set_logins(access_entry *entry, const access_record *record) {
    const bool banned = entry->record.banned;
    entry->record = *record;
    entry->record.banned = banned;
    store_logins(entry);
}

/* Operators */

void access_set_banned(access_entry *entry, bool banned) {
    ledger *book = &entry->w->book;
    entry->record.banned = banned;
    if (banned) {
        access_put_ban(&book->batch, key_of(entry));
    } else {
        batch_delete(&book->batch, DISK_BANS, key_of(entry));
    }
    entry->batch = ledger_open_batch(book);
    if (entry->w->border != NULL) {
        entry->w->border->ban_changed(entry->w->border->context, entry->name, banned);
    }
}

bool access_expel(access_entry *entry, player_ending ending, const char *reason) {
    if (entry->record.resumable || entry->record.damaged) {
        entry->record.resumable = entry->record.damaged = false;
        store_logins(entry);
    }
    const account *of = id_map_get(&entry->w->accounts, id_player(entry->name));
    if (of == NULL || of->login == NULL) {
        return false;
    }
    accounts_end_login(of->login, ending, reason);
    return true;
}

void access_confirm(world *w, void (*done)(void *context, const char *refusal), void *context) {
    jobs_submit(w, (job_def){.context = context, .done = done})->wrote = true;
}
