#include "crowd.h"

#include <assert.h>

#include "bot.h"
#include "process.h"

#define ROUND_US (TERRANE_TICK_US / 4)
#define ARRIVING_AT_ONCE 64 /* More would only wait for each other's tiles, and overrun the server's socket. */

static size_t count_in_stage(const crowd *all, bot_stage stage) {
    size_t count = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        count += all->bots[i].stage == stage;
    }
    return count;
}

void crowd_grow(crowd *all, uint32_t count) {
    assert(count <= all->def->count + CROWD_MAX_RECRUITS);
    for (; all->count < count; all->count++) {
        bot_init(&all->bots[all->count], all, all->count + 1);
        all->is_gathering = true;
    }
    all->result->bots = all->count;
}

/* No script runs before every bot is in, so that each can count on the others. */
static void admit_bots(crowd *all) {
    if (!all->is_gathering) {
        return;
    }
    size_t arriving = 0;
    for (uint32_t i = 0; i < all->count && arriving < ARRIVING_AT_ONCE && !has_failed(&all->result->why); i++) {
        bot *self = &all->bots[i];
        if (!self->client) {
            bot_connect(self);
        }
        arriving += self->is_arriving;
    }
    all->is_gathering &= arriving > 0;
    if (!all->is_gathering && all->started_us == 0) {
        all->started_us = all->now_us;
    }
}

/* Each bot reads the gathered values before it can sync again, so one set of them is enough. */
static void release_synced_bots(crowd *all) {
    if (count_in_stage(all, BOT_PLAYING) > 0) {
        return;
    }
    for (uint32_t i = 0; i < all->count; i++) {
        bot *self = &all->bots[i];
        terrane_value_free(&self->shared);
        self->shared = self->to_share;
        self->to_share = terrane_nil();
        if (self->stage == BOT_SYNCING) {
            self->stage = BOT_PLAYING;
        }
    }
}

/* Blames a bot that the others are waiting for, not one of those who wait. */
static void fail_for_lateness(crowd *all) {
    for (uint32_t i = 0; i < all->count; i++) {
        bot *self = &all->bots[i];
        if (!all->is_gathering ? self->stage == BOT_PLAYING : self->is_arriving) {
            bot_fail(self, "still %s after %g s; --timeout sets this limit",
                     all->is_gathering ? "logging in" : "running", all->def->timeout_s);
        }
    }
}

static void play_round(crowd *all) {
    for (uint32_t i = 0; i < all->count && !has_failed(&all->result->why); i++) {
        bot *self = &all->bots[i];
        all->now_us = process_now_us();
        bot_listen(self);
        if (!all->is_gathering && self->stage == BOT_PLAYING && all->now_us >= self->wake_us) {
            bot_take_turn(self);
        }
    }
    admit_bots(all);
    release_synced_bots(all);
    admin_queue_pump(&all->admin, &all->result->why);
}

void crowd_play(const crowd_def *def, crowd_result *result) {
    crowd all = {.def = def, .result = result, .admin.socket = def->admin_socket};
    all.bots = memory_zeroed(def->count + CROWD_MAX_RECRUITS, sizeof *all.bots);
    crowd_grow(&all, def->count);
    const int64_t deadline_us = process_now_us() + (int64_t)(def->timeout_s * (double)US_PER_S);
    while (!has_failed(&result->why) && count_in_stage(&all, BOT_FINISHED) < all.count) {
        const int64_t next_round_us = process_now_us() + ROUND_US;
        play_round(&all);
        if (all.now_us > deadline_us) {
            fail_for_lateness(&all);
        }
        const int64_t spare_us = next_round_us - process_now_us();
        if (spare_us > 0) {
            process_pause_us(spare_us);
        }
    }
    for (uint32_t i = 0; i < all.count; i++) {
        bot_free(&all.bots[i]);
    }
    admin_queue_free(&all.admin);
    free(all.bots);
}
