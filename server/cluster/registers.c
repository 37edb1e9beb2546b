/* What holds for the whole cluster, and reaches every zone by letter. Of two settings of one ban or world-wide value,
 * the one with the later stamp stands everywhere. */
#include <string.h>
#include <xxhash.h>

#include "access.h"
#include "border_parts.h"
#include "txn_private.h"
#include "zone_table.h"

uint64_t registers_topic(letter_type type, slice key) {
    return XXH64(key.data, key.size, type) | 1;
}

static uint64_t topic_of(letter_type type, const char *key) {
    return registers_topic(type, slice_of_text(key));
}

static int64_t stamp_of(const border *b, uint64_t topic) {
    const int64_t *stamp = id_map_get(&b->stamps, topic);
    return stamp != NULL ? *stamp : 0;
}

static void set_stamp(border *b, uint64_t topic, int64_t stamp) {
    free(id_map_get(&b->stamps, topic));
    id_map_put(&b->stamps, topic, memory_copy(&stamp, sizeof stamp));
    zone_table_put_number(&b->w->book.batch, zone_key(ZONE_KEY_STAMP, 0, topic), (uint64_t)stamp);
}

/* A stamp is the wall clock, unless that is behind the setting that it replaces, and then the zone. */
static void announce(border *b, letter_type type, const char *key, terrane_value value) {
    const uint64_t topic = topic_of(type, key);
    const int64_t time_ms = integer_max(world_wall_ms(b->w), stamp_of(b, topic) / ZONES_MAX + 1);
    set_stamp(b, topic, time_ms * ZONES_MAX + b->def.zone - 1);
    b->scratch.size = 0;
    pack_message(&b->scratch, (int)type, 3);
    pack_integer(&b->scratch, stamp_of(b, topic));
    pack_text(&b->scratch, key);
    pack_value(&b->scratch, value);
    mail_post_to_all(b, topic, buffer_slice(&b->scratch));
}

static bool is_here(const border *b, terrane_id id) {
    const object *thing = id_map_get(&b->w->cells.objects, id);
    return thing != NULL && thing->reflected_from == 0;
}

void registers_committing(border *b, const txn *tx) {
    for (size_t i = 0; i < tx->values.count; i++) {
        const char *key = tx->values.items[i].key;
        announce(b, LETTER_VALUE, key, shared_values_get(&b->w->values, key));
    }
    for (size_t i = 0; i < tx->objects.count; i++) {
        const object_undo *undo = &tx->objects.items[i];
        const terrane_id builder = undo->thing->account == NULL ? undo->before.builder : 0;
        if (builder != 0 && undo->thing->state.destroyed && !is_here(b, builder)) {
            b->scratch.size = 0;
            pack_message(&b->scratch, LETTER_UNBUILT, 1);
            pack_integer(&b->scratch, (int64_t)builder);
            mail_post_to_all(b, 0, buffer_slice(&b->scratch));
        }
    }
}

void registers_ban_changed(void *context, const char *name, bool banned) {
    border *b = context;
    if (!b->is_obeying) {
        announce(b, LETTER_BAN, name, terrane_flag(banned));
    }
}

bool registers_take_value(border *b, neighbour *from, field_reader *in) {
    (void)from;
    const int64_t stamp = fields_integer(in, 1, INT64_MAX);
    char key[WORLD_VALUE_MAX_KEY_BYTES + 1] = "";
    fields_check(in, unpack_text(fields_next(in), key, sizeof key) && key[0] != '\0');
    terrane_value value = fields_value(in);
    if (in->ok && stamp > stamp_of(b, topic_of(LETTER_VALUE, key))) {
        set_stamp(b, topic_of(LETTER_VALUE, key), stamp);
        value = shared_values_swap(&b->w->values, key, value);
        filing_value_changed(b->w, key);
    }
    terrane_value_free(&value);
    return in->ok;
}

bool registers_take_ban(border *b, neighbour *from, field_reader *in) {
    (void)from;
    const int64_t stamp = fields_integer(in, 1, INT64_MAX);
    char name[ACCOUNT_MAX_BYTES + 1] = "";
    fields_check(in, unpack_text(fields_next(in), name, sizeof name) && name[0] != '\0');
    const bool banned = fields_flag(in);
    access_entry *entry = in->ok ? access_find(b->w, name) : NULL;
    if (entry != NULL && stamp > stamp_of(b, topic_of(LETTER_BAN, name))) {
        set_stamp(b, topic_of(LETTER_BAN, name), stamp);
        access_set_banned(entry, banned);
        if (banned) {
            access_expel(entry, PLAYER_BANNED, "this account is banned");
        }
    }
    return entry != NULL;
}

/* Every zone is told, and the one that has the builder gives back the object's share of its quota. */
static void return_quota(void *context, txn *tx) {
    quota_return(tx, &(object){.state.builder = *(terrane_id *)context});
}

static void free_builder(void *context, const char *refusal) {
    (void)refusal;
    free(context);
}

bool registers_take_unbuilt(border *b, neighbour *from, field_reader *in) {
    (void)from;
    const terrane_id builder = (terrane_id)fields_integer(in, 1, INT64_MAX);
    if (in->ok) {
        jobs_submit(b->w, (job_def){.context = memory_copy(&builder, sizeof builder),
                                    .run = return_quota,
                                    .done = free_builder,
                                    .in_background = true});
    }
    return in->ok;
}
