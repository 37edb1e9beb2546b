#include "traders.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "ids.h"
#include "support/integer.h"

#define ROAM_UNITS (35 * TERRANE_UNITS_PER_M)
#define STEP_UNITS (TERRANE_UNITS_PER_M * 7 / 10)
#define STARTING_COINS 1000

static const char *const chests[] = {"ne", "nw", "se", "sw"};

void traders_found(trader_guild *guild, uint64_t seed) {
    *guild = (trader_guild){.random.state = seed};
    for (int i = 0; i < TRADERS; i++) {
        guild->members[i].of = guild;
        snprintf(guild->members[i].account, sizeof guild->members[i].account, "trader-%d", i);
    }
}

void traders_free(trader_guild *guild) {
    id_map_free(&guild->visits);
}

/* Two owners of one zone, or a lost commit, would give the same number twice. */
static void take_confirmation(trader *self, terrane_value result) {
    const int64_t deeds = result.as.items[0].as.integer, visit = result.as.items[1].as.integer;
    if (deeds <= self->deeds || deeds > self->deeds + 1 + self->doubts) {
        fail_msg("%s had %" PRId64 " deeds confirmed and %" PRId64 " in doubt, and the next was number %" PRId64,
                 self->account, self->deeds, self->doubts, deeds);
    }
    self->deeds = deeds;
    self->doubts = 0;
    if (visit != 0) {
        assert_null(id_map_get(&self->of->visits, (uint64_t)visit));
        id_map_put(&self->of->visits, (uint64_t)visit, self);
    }
}

static void on_reply(void *context, const terrane_reply *reply) {
    trader *self = context;
    self->last_answered++;
    self->doubts += reply->outcome == TERRANE_UNKNOWN;
    self->of->unknown += reply->outcome == TERRANE_UNKNOWN;
    self->of->refused += reply->outcome == TERRANE_REFUSED;
    if (reply->outcome == TERRANE_DONE) {
        self->of->confirmed++;
        self->last_confirmed = reply->request;
        take_confirmation(self, reply->result);
    }
}

terrane_client_callbacks trader_callbacks(trader *self) {
    return (terrane_client_callbacks){.context = self, .replied = on_reply};
}

static terrane_action choose_action(trader *self) {
    testing_random *random = &self->of->random;
    const int64_t roll = testing_between(random, 0, 99), other = testing_between(random, 0, TRADERS - 1);
    if (roll < 35) {
        return (terrane_action){.name = "pay", .target = id_player(self->of->members[other].account)};
    }
    if (roll < 70) {
        return (terrane_action){.name = "deposit", .target = id_placed(chests[other])};
    }
    if (roll < 88) {
        return (terrane_action){.name = roll < 78 ? "board" : "alight", .target = roll < 78 ? id_placed("cart") : 0};
    }
    return (terrane_action){.name = "shove", .target = id_placed("crate")};
}

static void take_turn(trader *self) {
    testing_random *random = &self->of->random;
    const terrane_vector at = terrane_position_units(terrane_client_player(self->client).predicted.position);
    if (testing_chance(random, 2)) {
        self->goal = (terrane_vector){testing_between(random, -ROAM_UNITS, ROAM_UNITS), 0,
                                      testing_between(random, -ROAM_UNITS, ROAM_UNITS)};
    }
    terrane_client_move(
        self->client, (terrane_input){.x_units = (int32_t)integer_clamp(self->goal.x - at.x, -STEP_UNITS, STEP_UNITS),
                                      .z_units = (int32_t)integer_clamp(self->goal.z - at.z, -STEP_UNITS, STEP_UNITS)});
    if (self->last_request - self->last_answered < 2 && testing_chance(random, 20)) {
        const terrane_action action = choose_action(self);
        const terrane_status status = terrane_client_act(self->client, &action, &self->last_request);
        /* One reply may wait for a failing disk while a whole window of later ones are refused. */
        assert_true(status == TERRANE_OK || (status == TERRANE_ERR_BUSY && self->last_request > self->last_answered));
    }
}

void traders_play(trader_guild *guild) {
    for (trader *each = guild->members; each < guild->members + TRADERS; each++) {
        if (terrane_client_state(each->client) == TERRANE_CLOSED) {
            fail_msg("%s gave up: %s", each->account, terrane_client_reason_text(each->client));
        }
        if (!guild->rests && terrane_client_state(each->client) == TERRANE_PLAYING &&
            terrane_client_inputs_due(each->client) > 0) {
            take_turn(each);
        }
    }
}

bool traders_are_playing(const trader_guild *guild) {
    bool playing = true;
    for (const trader *each = guild->members; each < guild->members + TRADERS; each++) {
        playing &= terrane_client_state(each->client) == TERRANE_PLAYING;
    }
    return playing;
}

bool traders_are_answered(const trader_guild *guild) {
    bool answered = traders_are_playing(guild);
    for (const trader *each = guild->members; each < guild->members + TRADERS; each++) {
        answered &= each->last_answered == each->last_request;
    }
    return answered;
}

uint64_t traders_handovers(const trader_guild *guild) {
    uint64_t count = 0;
    for (const trader *each = guild->members; each < guild->members + TRADERS; each++) {
        count += terrane_client_stats(each->client).handovers;
    }
    return count;
}

void traders_equip(trader_guild *guild, cluster_asker *ask, void *context) {
    for (trader *each = guild->members; each < guild->members + TRADERS; each++) {
        char line[128];
        snprintf(line, sizeof line, "call equip {\"account\":\"%s\"}", each->account);
        each->lantern = strtoull(json_string_value(json_object_get(ask(context, line), "result")), NULL, 10);
    }
}

static const json_t *ask_about(cluster_asker *ask, void *context, const char *command, const char *name) {
    char line[128];
    snprintf(line, sizeof line, "%s %s", command, name);
    return ask(context, line);
}

static int64_t prop_in(const json_t *holder, const char *name) {
    const json_t *value = json_object_get(json_object_get(holder, "props"), name);
    assert_true(json_is_integer(value));
    return json_integer_value(value);
}

void traders_audit(const trader_guild *guild, cluster_asker *ask, void *context) {
    int64_t coins = 0, visits = 0;
    for (const trader *each = guild->members; each < guild->members + TRADERS; each++) {
        const json_t *stored = ask_about(ask, context, "inventory", each->account),
                     *carried = json_object_get(stored, "carried");
        assert_in_range(prop_in(stored, "deeds"), each->deeds, each->deeds + each->doubts);
        assert_in_range(prop_in(stored, "joins") - prop_in(stored, "leaves"), 0, 1);
        coins += prop_in(stored, "coins");
        assert_int_equal(json_array_size(carried), 1);
        assert_int_equal(strtoull(json_string_value(json_object_get(json_array_get(carried, 0), "id")), NULL, 10),
                         each->lantern);
        assert_int_equal(prop_in(json_array_get(carried, 0), "rings"), 1);
    }
    for (size_t i = 0; i < COUNT_OF(chests); i++) {
        const json_t *chest = json_object_get(ask_about(ask, context, "object", chests[i]), "object");
        coins += prop_in(chest, "coins");
        assert_int_equal(prop_in(chest, "coins"), prop_in(chest, "visits") % 1000000);
        visits += prop_in(chest, "coins");
    }
    assert_int_equal(coins, TRADERS * STARTING_COINS);
    assert_in_range(visits, guild->visits.count, guild->visits.count + guild->unknown);
    ask_about(ask, context, "object", "cart");
    ask_about(ask, context, "object", "crate");
}
