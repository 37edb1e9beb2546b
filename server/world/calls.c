/* A key is looked up on disk, so calls with one key go in turn: each starts when the one before it is durable. */
#include "calls.h"

#include <string.h>
#include <xxhash.h>

#include "batch.h"
#include "txn_private.h"

typedef struct pending_call {
    disk_read read;
    world *w;
    call_def def;
    slice key;
    int64_t fingerprint;
    struct pending_call *next; /* With the same key. */
    job *running;
    bool is_known, is_unreadable, is_taken; /* Its key. */
    call_record record;
} pending_call;

void call_record_put(buffer *batch, annal_extent *extent, slice key, const call_record *record) {
    buffer value = {0};
    pack_array(&value, 5);
    pack_integer(&value, record->number);
    pack_integer(&value, record->wall_ms);
    pack_integer(&value, record->fingerprint);
    pack_flag(&value, record->refused);
    pack_value(&value, record->result);
    batch_put(batch, DISK_CALLS, key, buffer_slice(&value));
    annal_put(batch, ANNAL_CALLS, extent, record_key_of_pair((uint64_t)record->number, (uint64_t)record->wall_ms), key);
    buffer_free(&value);
}

bool call_record_unpack(unpacker *reader, slice value, call_record *record_out) {
    msgpack_object root;
    *record_out = (call_record){0};
    return unpack(reader, value, &root) && unpack_integer(unpack_at(&root, 0), 1, INT64_MAX, &record_out->number) &&
           unpack_integer(unpack_at(&root, 1), 0, INT64_MAX, &record_out->wall_ms) &&
           unpack_integer(unpack_at(&root, 2), INT64_MIN, INT64_MAX, &record_out->fingerprint) &&
           unpack_flag(unpack_at(&root, 3), &record_out->refused) &&
           unpack_value(unpack_at(&root, 4), &record_out->result) &&
           (!record_out->refused || record_out->result.type == TERRANE_TEXT);
}

static uint64_t key_hash(const pending_call *call) {
    return XXH64(call->key.data, call->key.size, 0);
}

static void answer(pending_call *call, const char *failure) {
    const call_outcome outcome =
        failure != NULL
            ? (call_outcome){.status = call->is_taken ? CALL_INVALID : CALL_FAILED, .result = terrane_text(failure)}
            : (call_outcome){call->record.refused ? CALL_REFUSED : CALL_DONE, call->record.result, call->is_known};
    call->w->calls_under_way--;
    call->def.done(call->def.context, &outcome);
    terrane_value_free(&call->record.result);
    terrane_value_free(&call->def.arguments);
    free(call);
}

static void finish(pending_call *call, const char *failure) {
    world *w = call->w;
    pending_call *next = call->next;
    for (pending_call *left; w->stopping && (left = next) != NULL; answer(left, "the server is stopping")) {
        next = left->next;
    }
    if (next != NULL) {
        id_map_put(&w->calls, key_hash(call), next);
        world_read(w, &next->read);
    } else if (call->def.key != NULL) {
        id_map_remove(&w->calls, key_hash(call));
    }
    answer(call, failure);
}

/* Running the handler */

static void run_handler(void *context, txn *tx) {
    pending_call *call = context;
    const world *w = call->w;
    const annal_extent keys = w->annals[ANNAL_CALLS].extent;
    terrane_value_free(&call->record.result);
    if (call->def.key != NULL && !txn_may_change(tx)) {
        return;
    }
    if (call->def.key != NULL && keys.last - keys.dropped >= CALL_MAX_KEYS) {
        txn_refuse(tx, "%d keys were used in the last %d days, which is the most that are kept", CALL_MAX_KEYS,
                   CALL_KEY_DAYS);
        return;
    }
    txn_set_cause(tx, call->def.name);
    const world_call asked = {call->def.name, call->def.arguments, key_hash(call) ^ (uint64_t)call->fingerprint};
    call->record.refused = w->rules.call(w->rules.context, tx, &asked, &call->record.result);
    /* For good, so that the backend can take the key to the next zone and know that this one will never run it. */
    call->record.refused |= tx->needed_zone != 0;
    if (!value_is_sound(call->record.result) || pack_value_size(call->record.result) > CALL_MAX_RESULT_BYTES) {
        txn_refuse(tx, "the result of a call may take at most %d bytes", CALL_MAX_RESULT_BYTES);
    }
}

/* This comes straight after the transaction, so the key is in the same batch as the effect. */
static bool handler_ran(void *context, const char *refusal) {
    pending_call *call = context;
    world *w = call->w;
    call->record.refused &= refusal != NULL;
    if (call->record.refused) {
        terrane_value_free(&call->record.result);
        call->record.result = terrane_value_copy(terrane_text(refusal));
    }
    if (call->def.key != NULL && (refusal == NULL || call->record.refused)) {
        annal_extent *extent = &w->annals[ANNAL_CALLS].extent;
        call->record.number = ++extent->last;
        call->record.wall_ms = world_wall_ms(w);
        call->record.fingerprint = call->fingerprint;
        call_record_put(&w->book.batch, extent, call->key, &call->record);
        call->running->wrote = true;
    }
    if (refusal == NULL && call->def.applied != NULL) {
        call->def.applied(call->def.context);
    }
    return false;
}

/* A world that is destroyed first gives a reason of its own, and then the handler's refusal may not have been stored.
 */
static void handler_done(void *context, const char *refusal) {
    pending_call *call = context;
    const bool is_handlers = call->record.refused && call->record.result.type == TERRANE_TEXT &&
                             strcmp(refusal, call->record.result.as.text) == 0;
    finish(call, is_handlers ? NULL : refusal);
}

static void submit(pending_call *call) {
    call->running = jobs_submit(
        call->w,
        (job_def){
            .context = call, .run = run_handler, .ran = handler_ran, .done = handler_done, .actor = ACTOR_BACKEND});
}

/* Looking up the key */

static bool visit_key(void *context, const disk_record *record) {
    pending_call *call = context;
    if (slice_equal(record->key, call->key)) {
        unpacker reader = {0};
        call->is_known = true;
        call->is_unreadable = !call_record_unpack(&reader, record->value, &call->record);
        unpacker_free(&reader);
    }
    return false;
}

static void read_key(disk_read *read, const disk_view *view) {
    pending_call *call = (pending_call *)read;
    if (!view->scan(view->context, DISK_CALLS, call->key, visit_key, call)) {
        call->is_unreadable = true;
    }
}

static void key_was_read(disk_read *read) {
    pending_call *call = (pending_call *)read;
    call->w->reads_under_way--;
    if (call->is_unreadable) {
        finish(call, "what is stored under this key is damaged, so the call may have been made already");
    } else if (!call->is_known) {
        submit(call);
    } else {
        call->is_taken = call->record.fingerprint != call->fingerprint;
        finish(call,
               call->is_taken ? "this key was already used for a call with another name or other arguments" : NULL);
    }
}

/* A copy's maps are sorted, so the order of their keys does not count. */
static int64_t fingerprint_of(const call_def *def) {
    buffer packed = {0};
    pack_text(&packed, def->name);
    pack_value(&packed, def->arguments);
    const uint64_t hash = XXH64(packed.data, packed.size, 0);
    buffer_free(&packed);
    return (int64_t)hash;
}

static bool check_call(const call_def *def, problem *why) {
    if (def->key != NULL && (def->key[0] == '\0' || strlen(def->key) > CALL_MAX_KEY_BYTES)) {
        return problem_set(why, "a key must have 1 to %d bytes", CALL_MAX_KEY_BYTES);
    }
    return value_is_sound(def->arguments) ||
           problem_set(why, "the arguments must be finite numbers and UTF-8 text, nested at most %d deep",
                       TERRANE_MAX_VALUE_DEPTH);
}

static bool check_room(const world *w, problem *why) {
    if (w->stopping || w->rules.call == NULL) {
        return problem_set(why, w->stopping ? "the server is stopping" : "this world takes no calls");
    }
    return w->calls_under_way < CALL_MAX_UNDER_WAY ||
           problem_set(why, "%d calls are under way; try again soon", CALL_MAX_UNDER_WAY);
}

void calls_start(world *w, const call_def *def) {
    problem why;
    const bool is_valid = check_call(def, &why);
    if (!is_valid || !check_room(w, &why)) {
        def->done(def->context,
                  &(call_outcome){.status = is_valid ? CALL_FAILED : CALL_INVALID, .result = terrane_text(why.text)});
        return;
    }
    pending_call *call = memory_zeroed(1, sizeof *call);
    *call = (pending_call){.read = {.run = read_key, .done = key_was_read}, .w = w, .def = *def};
    call->def.arguments = terrane_value_copy(def->arguments);
    call->fingerprint = fingerprint_of(&call->def);
    w->calls_under_way++;
    if (def->key == NULL) {
        submit(call);
        return;
    }
    call->key = slice_of_text(def->key);
    pending_call *last = id_map_get(&w->calls, key_hash(call));
    if (last == NULL) {
        id_map_put(&w->calls, key_hash(call), call);
        world_read(w, &call->read);
        return;
    }
    while (last->next != NULL) {
        last = last->next;
    }
    last->next = call;
}
