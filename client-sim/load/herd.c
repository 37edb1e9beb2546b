#include "herd.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "client/probe.h"
#include "conduct.h"
#include "process.h"

#define SLICES_PER_TICK 10
#define SLICE_US (TERRANE_TICK_US / SLICES_PER_TICK)
#define MAX_CATCH_UP_US (4 * TERRANE_TICK_US)
#define BOTS_PER_MIRROR 500
#define MIN_MIRRORS 2

void herd_init(herd *group, const scenario *plan, size_t count, target *server, failure *why) {
    *group = (herd){.plan = plan,
                    .server = server,
                    .bots = memory_zeroed(count, sizeof(herd_bot)),
                    .count = count,
                    .side_m = plan->side_m(count),
                    .slice_due_us = process_now_us(),
                    .random = {1, 2, 3},
                    .why = why};
    for (size_t i = 0; i < count; i++) {
        herd_bot *bot = &group->bots[i];
        *bot = (herd_bot){.group = group,
                          .keeps_mirror = i < MIN_MIRRORS + count / BOTS_PER_MIRROR,
                          .yaw = (uint16_t)nrand48(group->random),
                          .turns = (uint32_t)nrand48(group->random)};
        /* New accounts, so that every run starts alike. */
        snprintf(bot->account, sizeof bot->account, "load-%" PRIx32 "-%zu", (uint32_t)(time(NULL) + getpid()), i);
    }
}

void herd_clear_counts(herd *group) {
    array_free(&group->counts.action_ms);
    group->counts = (herd_counts){0};
}

void herd_free(herd *group) {
    for (size_t i = 0; i < group->dialled; i++) {
        terrane_client_destroy(group->bots[i].client);
    }
    herd_clear_counts(group);
    free(group->bots);
}

double herd_random_coordinate_m(herd *group) {
    return (erand48(group->random) - 0.5) * group->side_m;
}

static void follow_state(void *context, terrane_state state) {
    herd_bot *bot = context;
    if (state == TERRANE_PLAYING) {
        bot->group->have_played += !bot->has_played;
        bot->has_played = true;
        bot->was_dropped = false;
    } else if (state == TERRANE_CLOSED) {
        fail_with(bot->group->why, "%s was disconnected: %s", bot->account, terrane_client_reason_text(bot->client));
    } else if (!bot->was_dropped) {
        bot->group->counts.disconnects++;
    }
}

void herd_dial(herd *group, size_t up_to) {
    while (group->dialled < up_to && group->dialled < group->count && !has_failed(group->why)) {
        herd_bot *bot = &group->bots[group->dialled];
        terrane_client_def def = terrane_client_def_default();
        token_text login;
        target_address_client(group->server, bot->account, &login, &def);
        def.callbacks =
            (terrane_client_callbacks){.context = bot, .state_changed = follow_state, .replied = conduct_take_reply};
        const terrane_status status = terrane_client_create(&def, &bot->client);
        if (status != TERRANE_OK) {
            fail_with(group->why, "bot %zu cannot dial %s: %s", group->dialled + 1, def.address,
                      terrane_status_text(status));
            return;
        }
        if (!bot->keeps_mirror) {
            probe_stop_mirroring(bot->client);
        }
        group->dialled++;
    }
}

static void take_turn(herd_bot *bot) {
    terrane_client_update(bot->client, process_now_us());
    if (!bot->group->is_walking || terrane_client_state(bot->client) != TERRANE_PLAYING) {
        return;
    }
    if (bot->keeps_mirror) {
        witness_watch(bot->client, &bot->group->counts.seen);
    }
    conduct_play(bot);
}

/* A bot that awaits a reply looks in every slice, so that the time measured is the server's. */
static void take_slice(herd *group) {
    for (size_t i = 0; i < group->dialled; i++) {
        if (i % SLICES_PER_TICK == group->slices % SLICES_PER_TICK) {
            take_turn(&group->bots[i]);
        } else if (group->bots[i].asked_us != 0) {
            terrane_client_update(group->bots[i].client, process_now_us());
        }
    }
    group->slices++;
}

void herd_poll(void *context) {
    herd *group = context;
    const int64_t now_us = process_now_us(), delay_us = now_us - group->slice_due_us;
    if (delay_us > group->counts.longest_delay_us) {
        group->counts.longest_delay_us = delay_us;
    }
    if (delay_us > MAX_CATCH_UP_US) {
        group->slice_due_us = now_us - MAX_CATCH_UP_US;
    }
    for (; group->slice_due_us <= now_us; group->slice_due_us += SLICE_US) {
        take_slice(group);
    }
}

void herd_step(herd *group) {
    const int64_t wait_us = group->slice_due_us - process_now_us();
    if (wait_us > 0) {
        process_pause_us(wait_us);
    }
    herd_poll(group);
}
