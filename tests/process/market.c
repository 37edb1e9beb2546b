#include "market.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define STOCK 1000000 /* Of each item. */
#define ACTIONS_UNDER_WAY 3
#define CRATE_Z 4

static const struct {
    const char *account, *item;
    int x, z;
} roles[MARKET_ROLES] = {
    [MARKET_SELLER] = {"seller", "wood", -2, 0}, [MARKET_BUYER] = {"buyer", "stone", 2, 0},
    [MARKET_GIVER] = {"giver", "gold", -2, -2},  [MARKET_TAKER] = {"taker", NULL, 2, -2},
    [MARKET_CARRIER] = {"carrier", NULL, 0, 2},
};

/* The Nth move ends on the other side of the border, and N units further from it. */
static int64_t crate_x_units(int64_t move) {
    return (move % 2 == 0 ? 1 : -1) * (TERRANE_UNITS_PER_M + move);
}

static void act(guest *visitor, terrane_action action) {
    assert_int_equal(terrane_client_act(visitor->client, &action, NULL), TERRANE_OK);
    visitor->asked++;
}

static void act_in_role(market *place, market_role role) {
    const terrane_value item = terrane_text("item"), count = terrane_text("count"), one = terrane_integer(1);
    const terrane_value wood[] = {item, terrane_text("wood"), count, one};
    const terrane_value stone[] = {item, terrane_text("stone"), count, one};
    const terrane_value gold[] = {item, terrane_text("gold"), count, one};
    const terrane_value terms[] = {terrane_text("give"), terrane_map(wood, 2), terrane_text("want"),
                                   terrane_map(stone, 2)};
    guest *visitor = &place->guests[role];
    if (role == MARKET_SELLER || role == MARKET_BUYER) {
        const guest *other = &place->guests[role == MARKET_SELLER ? MARKET_BUYER : MARKET_SELLER];
        act(visitor, (terrane_action){.name = role == MARKET_SELLER ? "offer" : "accept",
                                      .target = terrane_client_player(other->client).id,
                                      .arguments = terrane_map(terms, 2)});
    } else if (role == MARKET_CARRIER) {
        terrane_vector to = terrane_position_units(terrane_client_player(visitor->client).confirmed.position);
        to.x = crate_x_units(place->stored[role] + (int64_t)visitor->asked + 1);
        to.z = CRATE_Z * TERRANE_UNITS_PER_M;
        act(visitor,
            (terrane_action){
                .name = "move", .target = place->crate, .has_pose = true, .position = terrane_position_from_units(to)});
    } else {
        act(visitor, (terrane_action){.name = role == MARKET_GIVER ? "put" : "take",
                                      .target = place->chest,
                                      .arguments = terrane_map(gold, 2)});
    }
}

void market_open(market *place) {
    for (int role = 0; role < MARKET_ROLES; role++) {
        guest_connect(&place->guests[role], place->server, roles[role].account);
    }
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    for (int playing = 0; playing < MARKET_ROLES; process_sleep_us(1000)) {
        assert_true(process_now_ms() < deadline_ms);
        market_listen(place);
        playing = 0;
        for (int role = 0; role < MARKET_ROLES; role++) {
            playing += terrane_client_state(place->guests[role].client) == TERRANE_PLAYING;
        }
    }
}

market market_found(server_process *server) {
    market place = {.server = server};
    market_open(&place);
    place.chest = reply_object_id(server_ask(server, "spawn chest -1 ground -4 openers=[%" PRIu64 ",%" PRIu64 "]",
                                             terrane_client_player(place.guests[MARKET_GIVER].client).id,
                                             terrane_client_player(place.guests[MARKET_TAKER].client).id));
    /* A generated one, which also leaves a marker at its home. */
    const json_t *crates = json_object_get(server_ask(server, "find crate 0 0 500"), "objects");
    place.crate = strtoull(json_string_value(json_object_get(json_array_get(crates, 0), "id")), NULL, 10);
    server_ask(server, "move %" PRIu64 " 1 ground %d", place.crate, CRATE_Z);
    for (int role = 0; role < MARKET_ROLES; role++) {
        server_ask(server, "teleport %s %d ground %d", roles[role].account, roles[role].x, roles[role].z);
        server_ask(server, "set %s inventory=[{\"kind\":\"%s\",\"count\":%d}]", roles[role].account,
                   roles[role].item != NULL ? roles[role].item : "sand", STOCK);
        guest_leave(&place.guests[role]);
    }
    return place;
}

void market_listen(market *place) {
    for (int role = 0; role < MARKET_ROLES; role++) {
        terrane_client_update(place->guests[role].client, terrane_now_us());
    }
}

void market_update(market *place) {
    for (market_role role = 0; role < MARKET_ROLES; role++) {
        if (place->guests[role].asked - place->guests[role].answered < ACTIONS_UNDER_WAY) {
            act_in_role(place, role);
        }
    }
    market_listen(place);
}

bool market_is_busy(const market *place) {
    bool busy = true;
    for (int role = 0; role < MARKET_ROLES; role++) {
        busy &= place->guests[role].built.count > 0;
    }
    return busy;
}

int64_t market_count(server_process *server, const char *holder, const char *item) {
    const json_t *props = json_object_get(json_object_get(server_ask(server, "object %s", holder), "object"), "props");
    const json_t *stacks = json_object_get(props, json_object_get(props, "items") != NULL ? "items" : "inventory");
    int64_t total = 0;
    for (size_t i = 0; i < json_array_size(stacks); i++) {
        const json_t *stack = json_array_get(stacks, i);
        if (strcmp(json_string_value(json_object_get(stack, "kind")), item) == 0) {
            total += json_integer_value(json_object_get(stack, "count"));
        }
    }
    return total;
}

static void check_role(market *place, market_role role, int64_t stored) {
    const guest *visitor = &place->guests[role];
    const int64_t confirmed = place->stored[role] + (int64_t)visitor->built.count;
    const int64_t unanswered = (int64_t)(visitor->asked - visitor->answered);
    if (stored < confirmed || stored > confirmed + unanswered) {
        fail_msg("the %s had %" PRId64 " actions confirmed and %" PRId64 " unanswered, but %" PRId64 " are stored",
                 roles[role].account, confirmed, unanswered, stored);
    }
    place->stored[role] = stored;
}

static int64_t stored_moves(const market *place) {
    const json_t *crates = json_object_get(server_ask(place->server, "find crate 0 0 500"), "objects");
    int copies = 0;
    int64_t x_units = 0;
    for (size_t i = 0; i < json_array_size(crates); i++) {
        const json_t *crate = json_array_get(crates, i);
        if (strtoull(json_string_value(json_object_get(crate, "id")), NULL, 10) == place->crate) {
            copies++;
            x_units =
                llround(json_number_value(json_array_get(json_object_get(crate, "pos"), 0)) * TERRANE_UNITS_PER_M);
        }
    }
    assert_int_equal(copies, 1);
    return llabs(x_units) - TERRANE_UNITS_PER_M;
}

void market_check_and_close(market *place) {
    server_process *server = place->server;
    const int64_t trades = market_count(server, "buyer", "wood");
    check_role(place, MARKET_BUYER, trades);
    assert_int_equal(market_count(server, "seller", "wood"), STOCK - trades);
    assert_int_equal(market_count(server, "seller", "stone"), trades);
    assert_int_equal(market_count(server, "buyer", "stone"), STOCK - trades);

    char chest[24];
    snprintf(chest, sizeof(chest), "%" PRIu64, place->chest);
    const int64_t given = STOCK - market_count(server, "giver", "gold"), taken = market_count(server, "taker", "gold");
    check_role(place, MARKET_GIVER, given);
    check_role(place, MARKET_TAKER, taken);
    assert_int_equal(market_count(server, chest, "gold"), given - taken);

    check_role(place, MARKET_CARRIER, stored_moves(place));
    for (int role = 0; role < MARKET_ROLES; role++) {
        guest_leave(&place->guests[role]);
    }
}
