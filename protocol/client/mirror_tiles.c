/* The mirror's tiles: when each is whole, and what a hand-over keeps of them. */
#include "client/mirror.h"

#include <assert.h>

#include "client/held_object.h"
#include "private/tile.h"

held_tile *mirror_find_tile(const mirror *view, terrane_tile tile) {
    return id_map_get(&view->tiles, terrane_tile_key(tile));
}

held_tile *mirror_find_or_add_tile(mirror *view, terrane_tile tile) {
    held_tile *held = mirror_find_tile(view, tile);
    if (held == NULL) {
        held = memory_zeroed(1, sizeof *held);
        held->tile = tile;
        id_map_put(&view->tiles, terrane_tile_key(tile), held);
    }
    return held;
}

static void show_if_whole(const mirror *view, held_tile *held) {
    const bool has_ground = view->without_terrain || (held->ground != NULL && held->drops_ahead == 0);
    if (has_ground && held->cell_state == CELL_COMPLETE && view->shows_tiles && !held->shown) {
        held->shown = true;
        held->shown_ground = held->ground;
        CALL_BACK(view->callbacks, tile_added, held->tile);
    }
}

void mirror_announce_tile(const mirror *view, held_tile *held) {
    if (held->shown) {
        CALL_BACK(view->callbacks, tile_changed, held->tile);
    } else {
        show_if_whole(view, held);
    }
}

static void hide(const mirror *view, held_tile *held) {
    if (held->shown_ground != held->ground) {
        terrane_ground_destroy(held->shown_ground);
    }
    held->shown_ground = NULL;
    if (held->shown) {
        held->shown = false;
        CALL_BACK(view->callbacks, tile_removed, held->tile);
    }
}

static void forget_if_empty(mirror *view, held_tile *held) {
    if (held->ground == NULL && held->cell_state == CELL_ABSENT && held->drops_ahead == 0) {
        free(id_map_remove(&view->tiles, terrane_tile_key(held->tile)));
    }
}

/* Ground that is shown stays so until the tile is hidden. */
static void let_ground_go(held_tile *held) {
    if (held->ground != held->shown_ground) {
        terrane_ground_destroy(held->ground);
    }
    held->ground = NULL;
    held->has_old_ground = false;
}

void mirror_show_tiles(mirror *view) {
    view->shows_tiles = true;
    size_t cursor = 0;
    for (held_tile *held; (held = id_map_next(&view->tiles, &cursor)) != NULL;) {
        show_if_whole(view, held);
    }
}

void mirror_put_ground(mirror *view, terrane_ground *ground) {
    held_tile *held = mirror_find_or_add_tile(view, ground->tile);
    const bool is_in_place = held->shown && held->shown_ground == held->ground;
    terrane_ground_destroy(held->ground);
    held->ground = ground;
    held->has_old_ground = false;
    held->ground_revision = ++view->revision;
    if (is_in_place) {
        held->shown_ground = ground;
        mirror_announce_tile(view, held);
    } else {
        show_if_whole(view, held);
    }
}

void mirror_drop_ground(mirror *view, terrane_tile tile) {
    held_tile *held = mirror_find_or_add_tile(view, tile);
    let_ground_go(held);
    held->drops_ahead++;
    forget_if_empty(view, held);
}

void mirror_open_cell(mirror *view, terrane_column column) {
    held_tile *cell = mirror_find_or_add_tile(view, column_tile(column));
    if (cell->cell_state == CELL_ABSENT) {
        cell->cell_state = CELL_ARRIVING;
    }
}

void mirror_complete_cell(mirror *view, terrane_column column) {
    held_tile *cell = mirror_find_or_add_tile(view, column_tile(column));
    cell->cell_state = CELL_COMPLETE;
    for (size_t i = cell->objects.count; cell->has_old_objects && i-- > 0;) {
        if (cell->objects.items[i]->is_old) {
            mirror_remove_object(view, cell->objects.items[i]->shown.id);
        }
    }
    cell->has_old_objects = false;
    show_if_whole(view, cell);
}

static void empty_cell(mirror *view, held_tile *cell) {
    hide(view, cell);
    while (cell->objects.count > 0) {
        mirror_remove_object(view, cell->objects.items[cell->objects.count - 1]->shown.id);
    }
    mirror_drop_obstacles(cell);
    array_free(&cell->objects);
    array_free(&cell->slots);
    buffer_free(&cell->far_objects);
    free(cell->cover);
    cell->cover = NULL;
    cell->cell_state = CELL_ABSENT;
    cell->has_old_objects = false;
}

void mirror_drop_objects(mirror *view, terrane_tile tile) {
    held_tile *held = mirror_find_or_add_tile(view, tile);
    empty_cell(view, held);
    held->drops_ahead -= !view->without_terrain;
    forget_if_empty(view, held);
}

void mirror_clear(mirror *view) {
    view->shows_tiles = false;
    size_t cursor = 0;
    for (held_tile *held; (held = id_map_next(&view->tiles, &cursor)) != NULL;) {
        empty_cell(view, held);
        let_ground_go(held);
    }
    id_map_free_with_values(&view->tiles);
    cursor = 0;
    const terrane_object *player = mirror_next_object(view, &cursor);
    if (player != NULL) {
        mirror_remove_object(view, player->id);
    }
    assert(view->objects.count == 0);
    id_map_free(&view->objects);
}

typedef ARRAY(held_tile *) held_tile_list;

static void drop_whole(mirror *view, held_tile_list *tiles) {
    for (size_t i = 0; i < tiles->count; i++) {
        empty_cell(view, tiles->items[i]);
        let_ground_go(tiles->items[i]);
        tiles->items[i]->drops_ahead = 0;
        forget_if_empty(view, tiles->items[i]);
    }
    array_free(tiles);
}

/* Slots and ticks are each server's own, so what moved stands still until it is named again. */
void mirror_keep_as_old(mirror *view) {
    held_tile_list partial = {0};
    size_t cursor = 0;
    for (held_tile *held; (held = id_map_next(&view->tiles, &cursor)) != NULL;) {
        if (!held->shown || held->ground != held->shown_ground || held->drops_ahead != 0) {
            array_push(&partial, held);
        }
        held->has_old_ground = !view->without_terrain;
        held->has_old_objects = true;
        array_free(&held->slots);
        for (size_t i = 0; i < held->objects.count; i++) {
            held->objects.items[i]->is_old = true;
            held->objects.items[i]->shown.moving = false;
        }
    }
    drop_whole(view, &partial);
    view->has_old_tiles = true;
}

void mirror_drop_old_tiles(mirror *view, terrane_position viewer, const int32_t radius_m[TERRANE_LEVELS]) {
    if (!view->has_old_tiles) {
        return;
    }
    view->has_old_tiles = false;
    held_tile_list unwanted = {0};
    size_t cursor = 0;
    for (held_tile *held; (held = id_map_next(&view->tiles, &cursor)) != NULL;) {
        if (!held->has_old_objects || held->has_old_ground == view->without_terrain) {
            continue;
        }
        if (tile_wanted(held->tile, viewer, radius_m[held->tile.level], false)) {
            view->has_old_tiles = true;
        } else {
            array_push(&unwanted, held);
        }
    }
    drop_whole(view, &unwanted);
}

bool mirror_has_tile(const mirror *view, terrane_tile tile) {
    const held_tile *held = mirror_find_tile(view, tile);
    return held != NULL && held->shown;
}

const terrane_ground *mirror_ground(const mirror *view, terrane_tile tile) {
    const held_tile *held = mirror_find_tile(view, tile);
    return held != NULL ? held->shown_ground : NULL;
}

const terrane_ground *mirror_next_ground(const mirror *view, size_t *cursor) {
    for (const held_tile *held; (held = id_map_next(&view->tiles, cursor)) != NULL;) {
        if (held->shown_ground != NULL) {
            return held->shown_ground;
        }
    }
    return NULL;
}

const terrane_ground *mirror_ground_to_walk_on(const mirror *view, terrane_column column) {
    const held_tile *held = mirror_find_tile(view, column_tile(column));
    return held == NULL ? NULL : held->ground;
}
