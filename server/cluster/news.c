/* What other zones see of this one. Each is told about the cells that it asks for, which count as watched here. What
 * strays out of the zone is told to all who are near it, unasked. */
#include "border_parts.h"
#include "likeness.h"

typedef struct watch {
    neighbour *by;
    cell_key key;
    int64_t token;
    bool is_answered, is_wanted;
} watch;

/* Watches */

static void start_watching(border *b, cell_key key) {
    size_t *count = id_map_get(&b->shown, key);
    if (count == NULL) {
        count = memory_zeroed(1, sizeof *count);
        id_map_put(&b->shown, key, count);
    }
    ++*count;
    if (cell_key_layer(key) == CELL_COLUMN) {
        world_watch(b->w, cell_key_corner(key));
    } else {
        loading_request(b->w, cells_hold(&b->w->cells, key), CELL_OBJECTS);
    }
}

static void end_watch(border *b, watch *ended) {
    size_t *count = id_map_get(&b->shown, ended->key);
    if (--*count == 0) {
        free(id_map_remove(&b->shown, ended->key));
    }
    if (cell_key_layer(ended->key) == CELL_COLUMN) {
        world_unwatch(b->w, cell_key_corner(ended->key));
    } else {
        cells_release(&b->w->cells, cells_find(&b->w->cells, ended->key));
    }
    for (size_t i = 0; !ended->is_answered; i++) {
        if (b->unanswered.items[i] == ended) {
            array_swap_remove(&b->unanswered, i);
            ended->is_answered = true;
        }
    }
    free(id_map_remove(&ended->by->watched, ended->key));
}

void news_take_want(border *b, neighbour *from, field_reader *in) {
    const cell_key key = (cell_key)fields_integer(in, 1, INT64_MAX);
    const int64_t given = fields_integer(in, 1, INT64_MAX);
    if (!in->ok || !column_range_holds(*b->w->cells.own_area, cell_key_corner(key))) {
        return;
    }
    watch *asked = id_map_get(&from->watched, key);
    if (asked == NULL) {
        asked = memory_copy(&(watch){.by = from, .key = key, .is_answered = true}, sizeof *asked);
        id_map_put(&from->watched, key, asked);
        start_watching(b, key);
    }
    if (asked->token != given && asked->is_answered) {
        asked->is_answered = false;
        array_push(&b->unanswered, asked);
    }
    asked->token = given;
    asked->is_wanted = true;
}

static void keep_only(border *b, neighbour *other, field_reader wanted) {
    ARRAY(watch *) earlier = {0};
    size_t cursor = 0;
    for (watch *each; (each = id_map_next(&other->watched, &cursor)) != NULL;) {
        each->is_wanted = false;
        array_push(&earlier, each);
    }
    while (wanted.ok && fields_left(&wanted) > 0) {
        news_take_want(b, other, &wanted);
    }
    for (size_t i = 0; i < earlier.count; i++) {
        if (!earlier.items[i]->is_wanted) {
            end_watch(b, earlier.items[i]);
        }
    }
    array_free(&earlier);
}

void news_take_want_all(border *b, neighbour *from, field_reader *in) {
    keep_only(b, from, fields_of(fields_next(in)));
}

void news_stop(border *b) {
    FOR_EACH_NEIGHBOUR(other, b) {
        keep_only(b, other, fields_of(NULL));
        id_map_free(&other->watched);
    }
    id_map_free(&b->shown);
    array_free(&b->unanswered);
}

/* Whole cells */

bool news_is_untouched(const object *thing) {
    const object_state *state = &thing->state;
    const pose home = {thing->base.position, thing->base.rotation};
    return object_has_base(thing) && state->field_count == 0 && state->parent.id == 0 && !state->destroyed &&
           state->set_out_us == thing->base.set_out_us &&
           pose_equal(object_is_traveller(thing) ? state->rest : thing->live, home);
}

static int compare_ids(const void *a, const void *b) {
    const terrane_id first = *(const terrane_id *)a, second = *(const terrane_id *)b;
    return (first > second) - (first < second);
}

height_patch news_whole_ground(const terrane_ground *column) {
    const int32_t quads = terrane_tile_quads(0);
    return (height_patch){
        0, column->tile.x * quads - 1, column->tile.z * quads - 1, EARTHWORKS_SIDE, EARTHWORKS_SIDE, column->heights};
}

static void pack_ground(border *b, const cell *shown, buffer *out) {
    b->scratch.size = 0;
    if (shown->works != NULL) {
        const height_patch whole = news_whole_ground(shown->ground);
        wire_encode_heights(&b->scratch, &whole);
    }
    pack_binary(out, buffer_slice(&b->scratch));
}

/* Travellers come with their district, and each zone works out where they are. */
static void send_cell(border *b, const watch *asked, const cell *shown) {
    const bool is_district = cell_key_layer(shown->key) == CELL_DISTRICT;
    const object_array *present = is_district ? &shown->owned : &shown->standing;
    id_list untouched = {0};
    object_array others = {0};
    for (size_t i = 0; i < present->count; i++) {
        object *thing = present->items[i];
        if (thing->reflected_from != 0 || thing->state.destroyed || object_is_traveller(thing) != is_district) {
            continue;
        }
        if (news_is_untouched(thing)) {
            array_push(&untouched, thing->base.id);
        } else {
            array_push(&others, thing);
        }
    }
    if (untouched.count > 0) {
        qsort(untouched.items, untouched.count, sizeof(terrane_id), compare_ids);
    }
    buffer *out = border_item(asked->by, ITEM_CELL, 5);
    pack_integer(out, (int64_t)asked->key);
    pack_integer(out, asked->token);
    pack_ground(b, shown, out);
    pack_array(out, untouched.count);
    for (size_t i = 0; i < untouched.count; i++) {
        pack_integer(out, (int64_t)(untouched.items[i] - (i > 0 ? untouched.items[i - 1] : 0)));
    }
    pack_array(out, others.count);
    for (size_t i = 0; i < others.count; i++) {
        likeness_pack(b->w, others.items[i], false, out);
    }
    array_free(&untouched);
    array_free(&others);
}

void news_poll(border *b) {
    for (size_t i = b->unanswered.count; i-- > 0;) {
        watch *asked = b->unanswered.items[i];
        const cell *shown = cells_find(&b->w->cells, asked->key);
        if (cell_key_layer(asked->key) == CELL_COLUMN ? cell_is_loaded(shown)
                                                      : shown->status[CELL_OBJECTS] == PART_PRESENT) {
            send_cell(b, asked, shown);
            asked->is_answered = true;
            array_swap_remove(&b->unanswered, i);
        }
    }
}

/* Changes */

static bool watches(const neighbour *other, cell_key key) {
    const watch *asked = id_map_get(&other->watched, key);
    return asked != NULL && asked->is_answered;
}

static bool sees(const border *b, const neighbour *other, terrane_column column) {
    return column_range_holds(*b->w->cells.own_area, column)
               ? watches(other, cell_key_of_column(column))
               : border_is_near(b, other, column, b->w->settings->radius_m[0]);
}

static bool may_be_seen(const border *b, terrane_column column) {
    return !column_range_holds(*b->w->cells.own_area, column) ||
           id_map_get(&b->shown, cell_key_of_column(column)) != NULL;
}

static void send_object(border *b, neighbour *to, const object *thing, bool placed) {
    buffer *out = border_item(to, ITEM_OBJECT, 2);
    likeness_pack(b->w, (object *)thing, false, out);
    pack_flag(out, placed);
}

static void send_step(neighbour *to, const object *thing) {
    buffer *out = border_item(to, ITEM_STEP, 6);
    pack_integer(out, (int64_t)thing->base.id);
    pack_position(out, thing->live.position);
    pack_integer(out, thing->live.rotation.yaw);
    pack_integer(out, thing->moving->drive.footing);
}

static void send_gone(neighbour *to, const object *thing) {
    pack_integer(border_item(to, ITEM_GONE, 1), (int64_t)thing->base.id);
}

static void send_change(border *b, neighbour *to, const world_change *change) {
    const object *thing = change->thing;
    if (!change->is_in_cell || !sees(b, to, change->to)) {
        if (change->was_in_cell && sees(b, to, change->from)) {
            send_gone(to, thing);
        }
    } else if (!world_change_stays(change) || change->placed || change->props_set != 0) {
        send_object(b, to, thing, change->placed);
    } else if (change->stepped && thing->moving != NULL && thing->state.parent.id == 0) {
        send_step(to, thing);
    }
}

static void send_traveller(border *b, neighbour *to, const world_change *change) {
    const object *thing = change->thing;
    if (!thing->state.destroyed && thing->owner != NULL && watches(to, thing->owner->key)) {
        send_object(b, to, thing, change->placed);
    } else if (change->placed) {
        send_gone(to, thing);
    }
}

static void send_changes(border *b) {
    for (size_t i = 0; i < b->w->cells.changes.count; i++) {
        const world_change *change = &b->w->cells.changes.items[i];
        const bool is_edit = change->placed || change->props_set != 0;
        const bool is_seen = (change->is_in_cell && may_be_seen(b, change->to)) ||
                             (change->was_in_cell && !world_change_stays(change) && may_be_seen(b, change->from));
        if ((!is_seen && !is_edit) || change->thing->reflected_from != 0) {
            continue;
        }
        const bool travels = change->thing->base.kind->route != NULL;
        FOR_EACH_NEIGHBOUR(other, b) {
            if (travels ? is_edit : is_seen) {
                (travels ? send_traveller : send_change)(b, other, change);
            }
        }
    }
}

static void vouch_for(border *b, const object *thing) {
    if (thing->place == NULL || !thing->place->is_abroad || thing->reflected_from != 0 || object_is_traveller(thing)) {
        return;
    }
    FOR_EACH_NEIGHBOUR(other, b) {
        if (sees(b, other, cell_key_corner(thing->place->key))) {
            send_object(b, other, thing, false);
        }
    }
}

/* Only what has a body or a parent can stand outside the cell that keeps it. */
static void vouch_for_strays(border *b) {
    const cell_table *cells = &b->w->cells;
    for (size_t i = 0; i < cells->lively.count; i++) {
        vouch_for(b, cells->lively.items[i]);
    }
    size_t cursor = 0;
    for (const object_array *children; (children = id_map_next(&cells->children, &cursor)) != NULL;) {
        for (size_t i = 0; i < children->count; i++) {
            vouch_for(b, children->items[i]);
        }
    }
}

void news_tick(border *b) {
    send_changes(b);
    if (b->w->clock.tick % TERRANE_TICK_HZ != 1) {
        return;
    }
    vouch_for_strays(b);
    FOR_EACH_NEIGHBOUR(other, b) {
        if (border_is_long_down(b, other)) {
            keep_only(b, other, fields_of(NULL));
        }
    }
}

void news_of_passing(border *b, const object *thing, zone_number to) {
    const terrane_column column = terrane_position_column(thing->live.position);
    FOR_EACH_NEIGHBOUR(other, b) {
        if (other->zone != to && (other->watched.count > 0 || sees(b, other, column))) {
            buffer *out = border_item(other, ITEM_PASSED, 2);
            pack_integer(out, (int64_t)thing->base.id);
            pack_integer(out, to);
        }
    }
}
