/* Other zones' cells. The base is made here, and the owner says how the cell differs from it now, and then what
 * changes. A cell whose owner is silent is fenced off, as a damaged one is, until it answers. */
#include "border_parts.h"
#include "cell_reader.h"
#include "likeness.h"

#define PATIENCE_TICKS (3 * TERRANE_TICK_HZ)

typedef struct {
    disk_read read;
    border *b;
    cell_key key;
    neighbour *keeper;
    int64_t token; /* Names this asking, so that the owner answers it although it answered an earlier one. */
    uint64_t give_up_tick;
    bool is_reading, is_dropped;

    /* The base, until the owner has answered. */
    bool is_sound;
    cell_contents natives;
    terrane_ground *ground;
} foreign_cell;

static void free_base(foreign_cell *self) {
    cell_contents_free(&self->natives);
    terrane_ground_destroy(self->ground);
    self->ground = NULL;
}

static void drop(foreign_cell *self) {
    self->is_dropped = true;
    if (!self->is_reading) {
        free_base(self);
        free(self);
    }
}

static void ask(foreign_cell *self) {
    self->token = ++self->b->last_number;
    buffer *out = border_item(self->keeper, ITEM_WANT, 2);
    pack_integer(out, (int64_t)self->key);
    pack_integer(out, self->token);
}

static void read_base(disk_read *read, const disk_view *view) {
    foreign_cell *self = (foreign_cell *)read;
    const world *w = self->b->w;
    const terrane_column corner = cell_key_corner(self->key);
    problem ignored;
    if (cell_key_layer(self->key) == CELL_COLUMN) {
        self->ground = terrane_ground_create((terrane_tile){0, corner.x, corner.z});
    }
    self->is_sound = (self->ground == NULL || content_ground(w->base, self->ground, &ignored)) &&
                     cell_read(w->base, &w->names, view, self->key, &self->natives, &ignored);
}

static void take_base(disk_read *read) {
    foreign_cell *self = (foreign_cell *)read;
    self->b->w->reads_under_way--;
    self->is_reading = false;
    self->give_up_tick = self->b->w->clock.tick + PATIENCE_TICKS;
    if (self->is_dropped) {
        drop(self);
    } else if (self->is_sound) {
        ask(self);
    }
}

static void finish(world *w, cell *target, part_status status) {
    target->status[CELL_OBJECTS] = target->status[CELL_GROUND] = status;
    loading_finish(w, target, CELL_OBJECTS);
    loading_finish(w, target, CELL_GROUND);
}

static void fence_off(border *b, cell *target) {
    char place[64];
    cell_key_describe(target->key, place, sizeof place);
    problem why;
    problem_set(&why, "%s is in the zone '%s', which does not answer", place,
                zones_get(b->zones, zones_at(b->zones, cell_key_corner(target->key)))->name);
    target->damage = memory_copy_text(why.text);
    border_note_outage(b);
    finish(b->w, target, PART_DAMAGED);
}

/* A district reaches far from any border, so without its owner it only lacks its travellers. */
static void give_up(border *b, cell *target) {
    if (cell_key_layer(target->key) == CELL_DISTRICT) {
        finish(b->w, target, PART_PRESENT);
    } else {
        fence_off(b, target);
    }
}

void foreign_cells_fetch(void *context, cell *wanted) {
    border *b = context;
    foreign_cell *earlier = id_map_get(&b->foreign_cells, wanted->key);
    if (earlier != NULL) {
        drop(earlier);
    }
    const foreign_cell fresh = {.read = {.run = read_base, .done = take_base},
                                .b = b,
                                .key = wanted->key,
                                .keeper = border_neighbour(b, zones_at(b->zones, cell_key_corner(wanted->key))),
                                .is_reading = true};
    foreign_cell *self = memory_copy(&fresh, sizeof fresh);
    id_map_put(&b->foreign_cells, wanted->key, self);
    world_read(b->w, &self->read);
}

void foreign_cells_renew(border *b, neighbour *other) {
    size_t cursor = 0;
    for (foreign_cell *self; (self = id_map_next(&b->foreign_cells, &cursor)) != NULL;) {
        if (self->keeper == other && self->token != 0) {
            ask(self);
        }
    }
}

void foreign_cells_renew_one(border *b, cell_key key) {
    foreign_cell *self = id_map_get(&b->foreign_cells, key);
    if (self != NULL && self->token != 0) {
        ask(self);
    }
}

/* NULL once it has left memory. */
static cell *cell_of(const foreign_cell *self) {
    cell *found = cells_find(&self->b->w->cells, self->key);
    return found != NULL && found->status[CELL_OBJECTS] != PART_ABSENT ? found : NULL;
}

/* The owner's answer */

static void take_ground(border *b, cell *target, slice message, bool was_shown) {
    unpacker reader = {0};
    wire_server_message decoded;
    if (target->ground == NULL || message.size == 0 || !wire_decode_server(&reader, message, &decoded)) {
        unpacker_free(&reader);
        return;
    }
    if (decoded.type == WIRE_HEIGHTS && was_shown) {
        array_push(&b->patches, height_patch_thin(&decoded.as.heights, 0));
    } else if (decoded.type == WIRE_HEIGHTS) {
        height_patch_apply(&decoded.as.heights, target->ground);
    }
    wire_server_message_free(&decoded);
    unpacker_free(&reader);
}

static void add_natives(foreign_cell *self, cell *target, const id_map *untouched) {
    cell_table *cells = &self->b->w->cells;
    for (size_t i = 0; i < self->natives.objects.count; i++) {
        object *thing = self->natives.objects.items[i];
        if (id_map_get(untouched, thing->base.id) == NULL || id_map_get(&cells->objects, thing->base.id) != NULL) {
            object_destroy(thing);
            continue;
        }
        thing->reflected_from = self->keeper->zone;
        cells_add_object(cells, target, thing);
        cells_place_loaded(thing);
    }
    self->natives.objects.count = 0;
    cells->has_arrivals = true;
}

static void remove_unnamed(border *b, const neighbour *from, cell *target, const id_map *named) {
    for (size_t i = target->owned.count; i-- > 0;) {
        object *thing = target->owned.items[i];
        if (thing->reflected_from == from->zone && id_map_get(named, thing->base.id) == NULL &&
            id_map_get(&b->visitors, thing->base.id) == NULL) {
            cells_remove_object(&b->w->cells, thing);
        }
    }
}

static void take_objects(foreign_cell *self, cell *target, field_reader *in) {
    border *b = self->b;
    id_list untouched = {0};
    id_map named = {0};
    field_reader differences = fields_of(fields_next(in));
    for (terrane_id id = 0; differences.ok && fields_left(&differences) > 0;) {
        id += (terrane_id)fields_integer(&differences, 1, INT64_MAX);
        array_push(&untouched, id);
        id_map_put(&named, id, self);
    }
    add_natives(self, target, &named);
    for (size_t i = 0; i < untouched.count; i++) {
        const object *thing = id_map_get(&b->w->cells.objects, untouched.items[i]);
        if (thing == NULL || thing->owner != target || !news_is_untouched(thing) ||
            id_map_get(&b->visitors, thing->base.id) != NULL) {
            reflections_put(b, self->keeper->zone, likeness_of_base(b->w, untouched.items[i]), false);
        }
    }
    const msgpack_object *likenesses = fields_next(in);
    for (size_t i = 0; unpack_at(likenesses, i) != NULL; i++) {
        object *made = likeness_unpack(b->w, unpack_at(likenesses, i));
        if (made != NULL) {
            id_map_put(&named, made->base.id, self);
        }
        reflections_put(b, self->keeper->zone, made, false);
    }
    remove_unnamed(b, self->keeper, target, &named);
    id_map_free(&named);
    array_free(&untouched);
}

void foreign_cells_take(border *b, neighbour *from, field_reader *in) {
    foreign_cell *self = id_map_get(&b->foreign_cells, (cell_key)fields_integer(in, 0, INT64_MAX));
    const int64_t given = fields_integer(in, 1, INT64_MAX);
    const slice ground = fields_binary(in);
    cell *target = in->ok && self != NULL && self->keeper == from && self->token == given ? cell_of(self) : NULL;
    if (target == NULL) {
        return;
    }
    const bool was_shown = target->status[CELL_OBJECTS] == PART_PRESENT;
    if (!was_shown) {
        free(target->damage);
        target->damage = NULL;
        target->ground = self->ground;
        self->ground = NULL;
        target->status[CELL_OBJECTS] = PART_PRESENT;
    }
    take_ground(b, target, ground, was_shown);
    take_objects(self, target, in);
    free_base(self);
    finish(b->w, target, PART_PRESENT);
}

/* Each tick */

/* It ends the watching of those that are left out, and makes up for any asking that was lost. */
static void list_wanted(border *b, neighbour *to) {
    size_t cursor = 0, count = 0;
    b->scratch.size = 0;
    for (const foreign_cell *self; (self = id_map_next(&b->foreign_cells, &cursor)) != NULL;) {
        if (self->keeper == to && self->token != 0) {
            pack_integer(&b->scratch, (int64_t)self->key);
            pack_integer(&b->scratch, self->token);
            count += 2;
        }
    }
    buffer *out = border_item(to, ITEM_WANT_ALL, 1);
    pack_array(out, count);
    buffer_append(out, b->scratch.data, b->scratch.size);
}

void foreign_cells_tick(border *b) {
    const uint64_t tick = b->w->clock.tick;
    id_list gone = {0};
    size_t cursor = 0;
    for (const foreign_cell *self; (self = id_map_next(&b->foreign_cells, &cursor)) != NULL;) {
        cell *target = cell_of(self);
        const bool is_late = !self->is_reading && (tick >= self->give_up_tick || border_is_long_down(b, self->keeper));
        if (target == NULL) {
            array_push(&gone, self->key);
        } else if (target->status[CELL_OBJECTS] == PART_LOADING && (is_late || b->stopping)) {
            give_up(b, target);
        }
    }
    for (size_t i = 0; i < gone.count; i++) {
        drop(id_map_remove(&b->foreign_cells, gone.items[i]));
    }
    array_free(&gone);
    FOR_EACH_NEIGHBOUR(other, b) {
        if (tick % TERRANE_TICK_HZ == 1) {
            list_wanted(b, other);
        }
    }
}

void foreign_cells_free(border *b) {
    size_t cursor = 0;
    for (foreign_cell *self; (self = id_map_next(&b->foreign_cells, &cursor)) != NULL;) {
        drop(self);
    }
    id_map_free(&b->foreign_cells);
}
