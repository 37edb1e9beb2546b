/* Tells the rules when a player enters or leaves the area around an object. */
#include "accounts.h"

#define AREA_MARGIN_UNITS TERRANE_UNITS_PER_M         /* One leaves this much further out than one enters. */
#define MAX_QUEUED_COMMANDS (4 * PLAYER_MAX_REQUESTS) /* Past this, crossings are noticed later. */

static void run_crossing(command *self, txn *tx) {
    const object *area = txn_find(tx, self->area_id);
    if (area != NULL && txn_admit(tx, self->who->thing)) {
        const world_hook hook = {.type = self->crossing, .subject = area, .player = self->who->thing};
        self->w->rules.hook(self->w->rules.context, tx, &hook);
    }
}

static void cross(player *who, hook_type crossing, terrane_id area_id) {
    accounts_queue(who, &(command){.run = run_crossing, .crossing = crossing, .area_id = area_id});
}

static bool is_within(const player *who, const object *area, int64_t margin_units) {
    terrane_vector offset = terrane_position_subtract(who->thing->live.position, area->live.position);
    offset.y = 0;
    return terrane_vector_within(offset, area->base.kind->area_units + margin_units);
}

static bool was_inside(const player *who, terrane_id area_id) {
    for (uint32_t i = 0; i < who->area_count; i++) {
        if (who->areas[i] == area_id) {
            return true;
        }
    }
    return false;
}

void areas_update(player *who, cell *const around[9]) {
    const world *w = who->w;
    if (who->of->command_count > MAX_QUEUED_COMMANDS || ledger_failure(&w->book) != NULL) {
        return;
    }
    for (uint32_t i = who->area_count; i-- > 0;) {
        const object *area = id_map_get(&w->cells.objects, who->areas[i]);
        if (area == NULL || area->place == NULL || !is_within(who, area, AREA_MARGIN_UNITS)) {
            cross(who, HOOK_EXIT, who->areas[i]);
            who->areas[i] = who->areas[--who->area_count];
        }
    }
    for (size_t c = 0; c < 9; c++) {
        for (size_t i = 0; around[c] != NULL && i < around[c]->areas.count; i++) {
            const object *area = around[c]->areas.items[i];
            if (area != who->thing && who->area_count < PLAYER_MAX_AREAS && is_within(who, area, 0) &&
                !was_inside(who, area->base.id)) {
                cross(who, HOOK_ENTER, area->base.id);
                who->areas[who->area_count++] = area->base.id;
            }
        }
    }
}

void areas_exit_all(player *who) {
    while (who->area_count > 0) {
        cross(who, HOOK_EXIT, who->areas[--who->area_count]);
    }
}
