/* Bounds what a step costs, by limiting how many shapes can be put in one spot. */
#include "bodies.h"
#include "support/integer.h"
#include "txn_private.h"

#define SQUARE_UNITS (PILE_SQUARE_M * TERRANE_UNITS_PER_M)
#define MAX_SQUARES (2 * TERRANE_MAX_REACH_M / PILE_SQUARE_M + 2) /* Along one side of a footprint. */
#define OBJECTS_PER_WORK 64

/* The most that any of a kind's lists has, so that setting a prop never makes a pile larger. */
typedef struct {
    const kind *of;
    int64_t reach_units;
    uint32_t shapes;
} bulk;

typedef struct {
    int64_t west, north, east, south; /* In squares, both ends included. */
} footprint;

typedef struct {
    footprint area;
    uint32_t shapes[MAX_SQUARES][MAX_SQUARES];
    bulk last; /* Neighbours are mostly of one kind. */
} tally;

static bulk bulk_of(const kind *of) {
    bulk most = {.of = of};
    for (uint32_t i = 0; i < of->collider_count; i++) {
        most.reach_units = integer_max(most.reach_units, terrane_shapes_reach_units(&of->colliders[i]));
        most.shapes = (uint32_t)integer_max(most.shapes, of->colliders[i].count);
    }
    return most;
}

static footprint footprint_of(const object *thing, bulk size) {
    const terrane_vector at = terrane_position_units(thing->live.position);
    const int64_t reach = integer_min(size.reach_units * thing->base.scale / TERRANE_SCALE_ONE,
                                      TERRANE_MAX_REACH_M * TERRANE_UNITS_PER_M);
    return (footprint){terrane_floor_div(at.x - reach, SQUARE_UNITS), terrane_floor_div(at.z - reach, SQUARE_UNITS),
                       terrane_floor_div(at.x + reach, SQUARE_UNITS), terrane_floor_div(at.z + reach, SQUARE_UNITS)};
}

/* False once a square has too many. */
static bool add(tally *sum, const object *thing) {
    if (sum->last.of != thing->base.kind) {
        sum->last = bulk_of(thing->base.kind);
    }
    const footprint own = footprint_of(thing, sum->last), *area = &sum->area;
    for (int64_t z = integer_max(own.north, area->north); z <= integer_min(own.south, area->south); z++) {
        for (int64_t x = integer_max(own.west, area->west); x <= integer_min(own.east, area->east); x++) {
            uint32_t *shapes = &sum->shapes[z - area->north][x - area->west];
            *shapes += sum->last.shapes;
            if (*shapes > PILE_MAX_SHAPES) {
                return false;
            }
        }
    }
    return true;
}

static bool add_column(txn *tx, tally *sum, terrane_column where) {
    const cell *column = terrane_position_in_world((terrane_position){.cell = {where.x, 0, where.z}})
                             ? cells_find(&tx->w->cells, cell_key_of_column(where))
                             : NULL;
    for (size_t i = 0; column != NULL && i < column->standing.count; i++) {
        if (object_blocks(column->standing.items[i]) && !add(sum, column->standing.items[i])) {
            return false;
        }
    }
    txn_charge(tx, column != NULL ? (uint32_t)(column->standing.count / OBJECTS_PER_WORK) : 0);
    return true;
}

static int32_t column_of(int64_t square, int64_t beyond_units) {
    return (int32_t)terrane_floor_div(square * SQUARE_UNITS + beyond_units, TERRANE_CELL_UNITS);
}

static bool has_room(txn *tx, const object *thing) {
    tally sum = {.last = bulk_of(thing->base.kind)};
    sum.area = footprint_of(thing, sum.last);
    const int64_t reach = tx->w->settings->collider_reach_units;
    for (int32_t z = column_of(sum.area.north, -reach); z <= column_of(sum.area.south + 1, reach); z++) {
        for (int32_t x = column_of(sum.area.west, -reach); x <= column_of(sum.area.east + 1, reach); x++) {
            if (!add_column(tx, &sum, (terrane_column){x, z})) {
                return false;
            }
        }
    }
    return true;
}

bool txn_check_piles(txn *tx) {
    for (size_t i = 0; i < tx->objects.count; i++) {
        const object *thing = tx->objects.items[i].thing;
        /* What the base world put somewhere can always return there. */
        if (tx->objects.items[i].placed && thing->place != NULL && object_blocks(thing) &&
            !(object_has_base(thing) && terrane_position_equal(thing->live.position, thing->base.position)) &&
            !has_room(tx, thing)) {
            return txn_refuse(tx, "there is no room for the %s: at most %d shapes can reach into one %d m square",
                              thing->base.kind->name, PILE_MAX_SHAPES, PILE_SQUARE_M);
        }
    }
    return true;
}
