/* Raising and lowering the ground. Every tile that has a changed sample, if only in its apron, changes with it. */
#include "private/tile.h"
#include "txn_private.h"

#define WHOLE 1024 /* A sample's share in an edit. */
#define WORK_PER_COLUMN 200

static bool check_edit_count(txn *tx) {
    return tx->w->ground_changes.count - tx->first_ground_change < TXN_MAX_GROUND_EDITS ||
           txn_refuse(tx, "one transaction can change the ground at most %d times", TXN_MAX_GROUND_EDITS);
}

static bool check_edit(txn *tx, const ground_edit *edit) {
    const int64_t max_units = GROUND_MAX_RADIUS_M * TERRANE_UNITS_PER_M;
    if (edit->radius_units < 0 || edit->blend_units < 0 || edit->radius_units > max_units - edit->blend_units) {
        return txn_refuse(tx, "the ground can be changed within %d m of a place, blend included", GROUND_MAX_RADIUS_M);
    }
    if (!world_bounds_hold(tx->w, edit->centre)) {
        return txn_refuse(tx, "the place is outside the world's bounds");
    }
    return check_edit_count(tx);
}

static int64_t share_at(const ground_edit *edit, int64_t lattice_x, int64_t lattice_z) {
    const terrane_vector centre = terrane_position_units(edit->centre);
    const terrane_vector offset = {lattice_x * LATTICE_UNITS - centre.x, 0, lattice_z * LATTICE_UNITS - centre.z};
    const int64_t beyond = terrane_vector_length(offset) - edit->radius_units;
    if (beyond <= 0 || beyond >= edit->blend_units) {
        return beyond <= 0 ? WHOLE : 0;
    }
    const int64_t linear = WHOLE - beyond * WHOLE / edit->blend_units;
    return linear * linear * (3 * WHOLE - 2 * linear) / (WHOLE * WHOLE); /* Level at both ends. */
}

/* How far the edit would move a sample at its full share. */
static int64_t full_move_steps(const ground_edit *edit, int32_t height, int32_t raised) {
    const int64_t half_step = TERRANE_UNITS_PER_HEIGHT_STEP / 2;
    switch (edit->type) {
    case GROUND_RAISE:
        return terrane_floor_div(edit->raise_units + half_step, TERRANE_UNITS_PER_HEIGHT_STEP);
    case GROUND_LEVEL:
        return terrane_floor_div(terrane_position_units(edit->centre).y + half_step, TERRANE_UNITS_PER_HEIGHT_STEP) -
               height;
    case GROUND_RESET:
        break;
    }
    return -raised;
}

static void remember(txn *tx, cell *column) {
    for (size_t i = 0; i < tx->grounds.count; i++) {
        if (tx->grounds.items[i].column == column) {
            return;
        }
    }
    if (column->works == NULL) {
        column->works = memory_zeroed(1, sizeof *column->works);
    }
    array_push(&tx->grounds, (ground_undo){column, memory_copy(column->works, sizeof *column->works)});
}

static void edit_column(txn *tx, const ground_edit *edit, cell *column, ground_change *change) {
    const terrane_column corner = cell_key_corner(column->key);
    const int32_t origin_x = corner.x * COLUMN_QUADS - 1, origin_z = corner.z * COLUMN_QUADS - 1;
    remember(tx, column);
    for (int32_t row = 0; row < change->rows; row++) {
        for (int32_t step = 0; step < change->columns; step++) {
            const int32_t x = change->first_x + step - origin_x, z = change->first_z + row - origin_z;
            if (x < 0 || x >= EARTHWORKS_SIDE || z < 0 || z >= EARTHWORKS_SIDE) {
                continue;
            }
            int32_t *height = &column->ground->heights[z * EARTHWORKS_SIDE + x];
            int32_t *raised = &column->works->raised[z * EARTHWORKS_SIDE + x];
            const int64_t share = share_at(edit, origin_x + x, origin_z + z);
            const int64_t wanted = *raised + full_move_steps(edit, *height, *raised) * share / WHOLE;
            if (wanted < -EARTHWORKS_MAX_STEPS || wanted > EARTHWORKS_MAX_STEPS) {
                txn_refuse(tx, "the ground can be at most %d m above or below where it began", GROUND_MAX_CHANGE_M);
                return;
            }
            *height += (int32_t)wanted - *raised;
            *raised = (int32_t)wanted;
            change->heights[row * change->columns + step] = *height;
        }
    }
    txn_charge(tx, WORK_PER_COLUMN);
}

static int32_t column_of(int64_t lattice_step) {
    return (int32_t)terrane_floor_div(lattice_step, COLUMN_QUADS);
}

/* Nothing changes the samples that two zones share, so a reset need not reach the other zone's copy of them. */
static bool is_reset_at_home(const txn *tx, const ground_edit *edit, const ground_change *change) {
    const column_range own = *tx->w->cells.own_area;
    const terrane_column first = {column_of(change->first_x), column_of(change->first_z)};
    const terrane_column last = {column_of(change->first_x + change->columns - 1),
                                 column_of(change->first_z + change->rows - 1)};
    return edit->type == GROUND_RESET && column_range_holds(own, first) && column_range_holds(own, last);
}

static bool apply_edit(txn *tx, const ground_edit *edit, ground_change change) {
    /* A tile has the samples from one before its column to two past it. */
    cell_array touched = {0};
    for (int32_t z = column_of(change.first_z - 2); z <= column_of(change.first_z + change.rows); z++) {
        for (int32_t x = column_of(change.first_x - 2); x <= column_of(change.first_x + change.columns); x++) {
            array_push(&touched, txn_need(tx, cell_key_of_column((terrane_column){x, z}), CELL_GROUND));
        }
    }
    if (txn_may_change(tx)) {
        change.heights = memory_zeroed((size_t)change.columns * (size_t)change.rows, sizeof(int32_t));
        array_push(&tx->w->ground_changes, change);
    }
    for (size_t i = 0; change.heights != NULL && i < touched.count && txn_is_running(tx); i++) {

        if (!touched.items[i]->is_abroad) {
            edit_column(tx, edit, touched.items[i], &change);
        } else if (!is_reset_at_home(tx, edit, &change)) {
            txn_may_change_cell(tx, touched.items[i]);
        }
    }
    array_free(&touched);
    return txn_is_running(tx);
}

bool txn_edit_ground(txn *tx, const ground_edit *edit) {
    if (!check_edit(tx, edit)) {
        return false;
    }
    const terrane_vector centre = terrane_position_units(edit->centre);
    const int64_t reach = edit->radius_units + edit->blend_units;
    ground_change change = {.first_x = (int32_t)terrane_floor_div(centre.x - reach, LATTICE_UNITS),
                            .first_z = (int32_t)terrane_floor_div(centre.z - reach, LATTICE_UNITS),
                            .batch = ledger_open_batch(&tx->w->book)};
    change.columns = (int32_t)terrane_floor_div(centre.x + reach, LATTICE_UNITS) - change.first_x + 1;
    change.rows = (int32_t)terrane_floor_div(centre.z + reach, LATTICE_UNITS) - change.first_z + 1;
    return apply_edit(tx, edit, change);
}

bool txn_reset_ground(txn *tx, terrane_column column) {
    const ground_edit past_every_corner = {
        .type = GROUND_RESET, .centre = {.cell = {column.x, 0, column.z}}, .radius_units = 2 * TERRANE_CELL_UNITS};
    const ground_change change = {.first_x = column.x * COLUMN_QUADS,
                                  .first_z = column.z * COLUMN_QUADS,
                                  .columns = COLUMN_QUADS,
                                  .rows = COLUMN_QUADS,
                                  .batch = ledger_open_batch(&tx->w->book)};
    return check_edit_count(tx) && apply_edit(tx, &past_every_corner, change);
}

bool txn_restore_ground(txn *tx, cell *column, terrane_value raised) {
    if (!txn_may_change(tx) || !txn_may_change_cell(tx, column)) {
        return false;
    }
    remember(tx, column);
    for (uint32_t i = 0; i < raised.count; i++) {
        column->ground->heights[i] += (int32_t)raised.as.items[i].as.integer - column->works->raised[i];
        column->works->raised[i] = (int32_t)raised.as.items[i].as.integer;
    }
    const terrane_column corner = cell_key_corner(column->key);
    array_push(&tx->w->ground_changes,
               (ground_change){corner.x * COLUMN_QUADS - 1, corner.z * COLUMN_QUADS - 1, EARTHWORKS_SIDE,
                               EARTHWORKS_SIDE, memory_copy(column->ground->heights, sizeof column->works->raised),
                               ledger_open_batch(&tx->w->book)});
    txn_charge(tx, WORK_PER_COLUMN);
    return true;
}

void txn_end_ground(txn *tx, bool commit) {
    for (size_t i = 0; i < tx->grounds.count; i++) {
        cell *column = tx->grounds.items[i].column;
        const earthworks *before = tx->grounds.items[i].before;
        if (commit) {
            tx->running->wrote = true;
            filing_ground_changed(tx->w, column);
        } else {
            for (size_t s = 0; s < COUNT_OF(before->raised); s++) {
                column->ground->heights[s] += before->raised[s] - column->works->raised[s];
            }
            *column->works = *before;
        }
        free(tx->grounds.items[i].before);
    }
    array_free(&tx->grounds);
    while (!commit && tx->w->ground_changes.count > tx->first_ground_change) {
        free(tx->w->ground_changes.items[--tx->w->ground_changes.count].heights);
    }
}
