/* Whether something has come to stand where an object would return. Only the journal is asked, so a dry run sees the
 * same as a real one. An object takes the box around all its colliders, so that a tree does not return indoors. */
#include "revert_private.h"
#include "support/integer.h"

#define TOUCHING_UNITS (TERRANE_UNITS_PER_M / 16)
#define NEAR_UNITS (3 * TERRANE_MAX_REACH_M * TERRANE_UNITS_PER_M) /* Two boxes, corner to corner. */

typedef struct {
    terrane_vector least, most;
} box;

#define NO_BOX ((box){{INT64_MAX, INT64_MAX, INT64_MAX}, {INT64_MIN, INT64_MIN, INT64_MIN}})

typedef struct {
    pose at;
    box extent; /* In its own frame, at scale 1. */
    uint16_t scale;
} spot;

typedef struct {
    later_change by;
    bool stands;
    spot taken;
} arrival;

/* Widens `sum` to hold a box that is turned and then moved. */
static void enclose(box *sum, box part, uint16_t yaw, terrane_vector offset) {
    for (int corner = 0; corner < 4; corner++) {
        const terrane_vector turned = terrane_vector_turn(
            (terrane_vector){corner & 1 ? part.most.x : part.least.x, 0, corner & 2 ? part.most.z : part.least.z}, yaw);
        sum->least.x = integer_min(sum->least.x, turned.x + offset.x);
        sum->least.z = integer_min(sum->least.z, turned.z + offset.z);
        sum->most.x = integer_max(sum->most.x, turned.x + offset.x);
        sum->most.z = integer_max(sum->most.z, turned.z + offset.z);
    }
    sum->least.y = integer_min(sum->least.y, part.least.y + offset.y);
    sum->most.y = integer_max(sum->most.y, part.most.y + offset.y);
}

/* False for what is gone, moves, or has no shape. */
static bool spot_of(const kind *of, terrane_value place_value, spot *spot_out) {
    journal_place place;
    if (of == NULL || of->body != NULL || of->route != NULL || !journal_place_read(place_value, &place) ||
        place.parent.id != 0) {
        return false;
    }
    *spot_out = (spot){place.at, NO_BOX, SCALE_ONE};
    for (uint32_t list = 0; list < of->collider_count; list++) {
        for (uint32_t i = 0; i < of->colliders[list].count; i++) {
            const terrane_shape *shape = &of->colliders[list].shapes[i];
            const int64_t x = shape->size.x / 2, z = shape->type == TERRANE_CYLINDER ? x : shape->size.z / 2;
            enclose(&spot_out->extent, (box){{-x, 0, -z}, {x, shape->size.y, z}}, shape->yaw,
                    (terrane_vector){shape->base.x, shape->base.y, shape->base.z});
        }
    }
    return spot_out->extent.least.x != INT64_MAX;
}

static terrane_vector scaled(terrane_vector vector, uint16_t scale) {
    return (terrane_vector){vector.x * scale / SCALE_ONE, vector.y * scale / SCALE_ONE, vector.z * scale / SCALE_ONE};
}

static box box_of(const spot *of) {
    return (box){scaled(of->extent.least, of->scale), scaled(of->extent.most, of->scale)};
}

static bool overlap_in_frame_of(const spot *first, const spot *second) {
    const uint16_t back = (uint16_t)-first->at.rotation.yaw;
    const box own = box_of(first);
    box other = NO_BOX;
    enclose(&other, box_of(second), (uint16_t)(second->at.rotation.yaw + back),
            terrane_vector_turn(terrane_position_subtract(second->at.position, first->at.position), back));
    return integer_min(own.most.x - other.least.x, other.most.x - own.least.x) > TOUCHING_UNITS &&
           integer_min(own.most.y - other.least.y, other.most.y - own.least.y) > TOUCHING_UNITS &&
           integer_min(own.most.z - other.least.z, other.most.z - own.least.z) > TOUCHING_UNITS;
}

/* The ids of what has arrived in a column, or NULL if nothing can return near it. */

#define COLUMNS_AROUND 9

static cell_key column_around(terrane_vector units, int index) {
    const terrane_position at = terrane_position_from_units(units);
    return cell_key_of_column((terrane_column){at.cell.x + index % 3 - 1, at.cell.z + index / 3 - 1});
}

static id_list *arrivals_in(const revert_memory *shared, terrane_vector units) {
    return id_map_get(&shared->columns, column_around(units, COLUMNS_AROUND / 2));
}

static bool can_stand(const journal_change *change) {
    return change->subject == SUBJECT_OBJECT && id_source_of(change->id) != ID_PLAYER &&
           terrane_position_in_world(terrane_position_from_units(change->at)) &&
           terrane_position_in_world(terrane_position_from_units(change->from));
}

void spots_watch(revert_memory *shared, const journal_change *change) {
    for (int i = 0; i < COLUMNS_AROUND && can_stand(change); i++) {
        if (id_map_get(&shared->columns, column_around(change->from, i)) == NULL) {
            id_map_put(&shared->columns, column_around(change->from, i), memory_zeroed(1, sizeof(id_list)));
        }
    }
}

bool spots_are_near(const revert_memory *shared, const journal_change *change) {
    return can_stand(change) && (arrivals_in(shared, change->at) != NULL || arrivals_in(shared, change->from) != NULL);
}

/* A tree that has grown again is nobody's work. */
void spots_note(revert_memory *shared, const later_change *by, const journal_change *change, const journal_body *body) {
    const journal_field *place = journal_find_field(body, FIELD_PLACE, "");
    arrival *newest = id_map_get(&shared->arrivals, change->id);
    if (place == NULL || !spots_are_near(shared, change) || (newest != NULL && newest->by.number > by->number)) {
        return;
    }
    if (newest == NULL) {
        newest = memory_zeroed(1, sizeof *newest);
        id_map_put(&shared->arrivals, change->id, newest);
    }
    newest->by = *by;
    newest->stands = (by->actor != ACTOR_RULE || id_source_of(change->id) == ID_BUILT) &&
                     spot_of(content_find_kind(shared->base, body->kind, NULL), place->after.value, &newest->taken);
    id_list *column = arrivals_in(shared, change->at);
    if (newest->stands && column != NULL) {
        array_push(column, change->id);
    }
}

static const arrival *find_in_the_way(const revert_step *step, txn *tx, const step_subject *subject, spot wanted) {
    for (int around = 0; around < COLUMNS_AROUND; around++) {
        const id_list *ids = id_map_get(&step->shared->columns, column_around(subject->change.from, around));
        txn_charge(tx, (uint32_t)ids->count);
        for (size_t i = 0; i < ids->count; i++) {
            const terrane_id id = ids->items[i];
            const arrival *other = id_map_get(&step->shared->arrivals, id);
            spot taken = other->taken;
            if (!other->stands || other->by.number <= step->entry->number || id == subject->change.id ||
                !terrane_vector_within(terrane_position_subtract(taken.at.position, wanted.at.position), NEAR_UNITS)) {
                continue;
            }
            const object *thing = id_source_of(id) != ID_BUILT ? txn_find_destroyed_too(tx, id) : NULL;
            taken.scale = thing != NULL ? object_scale(thing) : SCALE_ONE;
            if (overlap_in_frame_of(&wanted, &taken) && overlap_in_frame_of(&taken, &wanted)) {
                return other;
            }
        }
    }
    return NULL;
}

void step_check_spots(revert_step *step, txn *tx) {
    for (size_t i = 0; i < step->writes.count && txn_is_running(tx); i++) {
        const step_write *write = &step->writes.items[i];
        spot wanted;
        if (write->field->type != FIELD_PLACE || !can_stand(&write->subject->change) ||
            !spot_of(write->subject->of, write->side.value, &wanted)) {
            continue;
        }
        wanted.scale = write->subject->thing != NULL ? object_scale(write->subject->thing) : SCALE_ONE;
        const arrival *other = find_in_the_way(step, tx, write->subject, wanted);
        if (other != NULL) {
            step_add_conflict(step, write->subject, write->field, "something was put in its place later");
            step->conflicts.items[step->conflicts.count - 1].later = &other->by;
        }
    }
}

void spots_free(revert_memory *shared) {
    size_t column_at = 0;
    for (id_list *ids; (ids = id_map_next(&shared->columns, &column_at)) != NULL; free(ids)) {
        array_free(ids);
    }
    id_map_free(&shared->columns);
    id_map_free_with_values(&shared->arrivals);
}
