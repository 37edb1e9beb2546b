/* kill -9 at random moments. For a longer run, set KILL_ROUNDS. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "market.h"

#define DEFAULT_ROUNDS 20
#define TICK_MS (1000 / TERRANE_TICK_HZ)
#define LANE_Z 5000 /* Far from what the guests do. */
#define BUILDERS_WOOD 1000000
#define ROUNDS_PER_BUILDER 100 /* One account may only build so much. */

/* The operator carries one crate back and forth over the region border at x = 0. The Nth move ends at a place that
 * gives N away, so the crate's position says which move was the last to be stored. */
typedef struct {
    server_process *server;
    testing_random random;
    terrane_id carried;
    int64_t moves_sent, moves_confirmed;
    bool awaiting_reply, awaiting_move;
    id_list confirmed; /* Everything that was spawned or built, and confirmed. */
    size_t attempted, checked;
    int64_t diffs_at_first, wood_spent;
    char builder[32];
    int site_x, site_z; /* Where the guest builds in this round. */
    market fair;
} ledger;

static double carried_x(int64_t move) {
    return (move % 2 == 0 ? 1 : -1) * (1 + (double)move / 1024);
}

static void send_change(ledger *book) {
    book->awaiting_reply = true;
    book->awaiting_move = testing_chance(&book->random, 70);
    if (book->awaiting_move) {
        server_send(book->server, "move %" PRIu64 " %.10f ground %d", book->carried, carried_x(++book->moves_sent),
                    LANE_Z);
    } else {
        book->attempted++;
        server_send(book->server, "spawn crate %d ground %d", (int)testing_between(&book->random, -9000, 9000),
                    -LANE_Z);
    }
}

static void take_reply(ledger *book) {
    const json_t *reply = server_receive(book->server, 0);
    if (reply == NULL) {
        return;
    }
    const terrane_id id = reply_object_id(reply);
    book->awaiting_reply = false;
    if (book->awaiting_move) {
        book->moves_confirmed = book->moves_sent;
    } else {
        array_push(&book->confirmed, id);
    }
}

/* Counted from a confirmation. The moments that matter most are right after it, and during the next tick's commit. */
static int64_t delay_before_kill_ms(testing_random *random) {
    switch (testing_between(random, 0, 2)) {
    case 0:
        return 0;
    case 1:
        return testing_between(random, TICK_MS - 5, TICK_MS);
    default:
        return testing_between(random, 0, 3 * TICK_MS);
    }
}

static void play_until_killed(ledger *book) {
    guest ada;
    server_ask(book->server, "teleport %s %d ground %d", book->builder, book->site_x, book->site_z);
    guest_join(&ada, book->server, book->builder);
    market_open(&book->fair);
    const int64_t patience_ends_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    int64_t kill_at_ms = INT64_MAX; /* Set once everybody's changes are getting through. */
    const int64_t moves_before = book->moves_confirmed;
    book->awaiting_reply = false;
    while (process_now_ms() < kill_at_ms) {
        assert_true(process_now_ms() < patience_ends_ms);
        if (!book->awaiting_reply) {
            send_change(book);
        }
        if (ada.asked - ada.answered < 4) {
            guest_build(&ada);
        }
        guest_update(&ada);
        market_update(&book->fair);
        take_reply(book);
        if (ada.built.count > 0 && book->moves_confirmed > moves_before && market_is_busy(&book->fair) &&
            kill_at_ms == INT64_MAX) {
            kill_at_ms = process_now_ms() + delay_before_kill_ms(&book->random);
        }
    }
    server_kill(book->server);
    take_reply(book); /* What was on its way counts as confirmed too. */
    guest_update(&ada);
    market_listen(&book->fair);
    for (size_t i = 0; i < ada.built.count; i++) {
        array_push(&book->confirmed, ada.built.items[i]);
    }
    book->attempted += ada.asked;
    guest_leave(&ada);
}

static void check_carried_crate(ledger *book) {
    const json_t *found = json_object_get(server_ask(book->server, "find crate 0 %d 500", LANE_Z), "objects");
    int copies = 0;
    double x = 0;
    for (size_t i = 0; i < json_array_size(found); i++) {
        const json_t *crate = json_array_get(found, i);
        if (strtoull(json_string_value(json_object_get(crate, "id")), NULL, 10) == book->carried) {
            copies++;
            x = json_number_value(json_array_get(json_object_get(crate, "pos"), 0));
        }
    }
    assert_int_equal(copies, 1);
    const int64_t stored = llround((fabs(x) - 1) * 1024);
    assert_in_range(stored, book->moves_confirmed, book->moves_sent);
    book->moves_confirmed = book->moves_sent = stored;
}

static void check_confirmed_objects(ledger *book) {
    for (; book->checked < book->confirmed.count; book->checked++) {
        server_ask(book->server, "object %" PRIu64, book->confirmed.items[book->checked]);
    }
    /* One diff each, so an id that was given twice would show here. */
    assert_in_range(server_status(book->server, "diffs") - (double)book->diffs_at_first, book->confirmed.count,
                    book->attempted);
}

/* Confirmed or not, a crate stands for each piece of wood that is gone. */
static void check_building_costs(ledger *book) {
    const json_t *found =
        json_object_get(server_ask(book->server, "find crate %d %d 10", book->site_x, book->site_z), "objects");
    for (size_t i = 0; i < json_array_size(found); i++) {
        const json_t *props = json_object_get(json_array_get(found, i), "props");
        book->wood_spent += !json_is_null(json_object_get(props, "owner"));
    }
    assert_int_equal(market_count(book->server, book->builder, "wood"), BUILDERS_WOOD - book->wood_spent);
}

static void hire_builder(ledger *book, long round) {
    snprintf(book->builder, sizeof(book->builder), "builder-%ld", round);
    guest newcomer;
    guest_join(&newcomer, book->server, book->builder);
    guest_leave(&newcomer);
    server_ask(book->server, "set %s inventory=[{\"kind\":\"wood\",\"count\":%d}]", book->builder, BUILDERS_WOOD);
    book->wood_spent = 0;
}

static void set_scene(ledger *book) {
    book->carried = reply_object_id(server_ask(book->server, "spawn crate %f ground %d", carried_x(0), LANE_Z));
    book->fair = market_found(book->server);
    book->diffs_at_first = (int64_t)server_status(book->server, "diffs");
}

static void nothing_confirmed_is_lost_or_doubled(void **state) {
    const char *wanted = getenv("KILL_ROUNDS");
    const long rounds = wanted != NULL ? strtol(wanted, NULL, 10) : DEFAULT_ROUNDS;
    ledger book = {.server = *state, .random.state = 9};
    server_require_tokens(book.server);
    server_start(book.server, NULL);
    set_scene(&book);
    for (long round = 0; round < rounds; round++) {
        if (round % ROUNDS_PER_BUILDER == 0) {
            hire_builder(&book, round);
        }
        /* Somewhere new, so that no cell fills up, and just west of the region in which it builds. */
        book.site_x = (int)(round % 8 - 4) * TERRANE_REGION_CELLS * TERRANE_CELL_M - 1;
        book.site_z = 2 * LANE_Z + (int)(round / 8) * TERRANE_CELL_M;
        play_until_killed(&book);
        server_start(book.server, NULL);
        check_carried_crate(&book);
        check_confirmed_objects(&book);
        check_building_costs(&book);
        market_check_and_close(&book.fair);
    }
    book.checked = 0;
    check_confirmed_objects(&book);
    server_ask(book.server, "verify");
    const int64_t *stored = book.fair.stored;
    print_message("%ld rounds kept %zu objects, %" PRId64 " trades, %" PRId64 " puts and takes, and %" PRId64
                  " moves\n",
                  rounds, book.confirmed.count, stored[MARKET_BUYER], stored[MARKET_GIVER] + stored[MARKET_TAKER],
                  stored[MARKET_CARRIER] + book.moves_confirmed);
    server_stop(book.server);
    array_free(&book.confirmed);
}

static void world_time_never_runs_back(void **state) {
    server_process *server = *state;
    testing_random random = {.state = 3};
    server_start(server, WORDS("--time-scale", "100"));
    for (int round = 0; round < 6; round++) {
        if (round % 2 == 0) {
            server_ask(server, "time advance 3600");
        }
        process_sleep_us(testing_between(&random, 0, 300000));
        const double before_s = server_status(server, "world_time_s");
        server_kill(server);
        server_start(server, WORDS("--time-scale", "100"));
        const double after_s = server_status(server, "world_time_s");
        if (after_s < before_s) {
            fail_msg("world time went from %f s back to %f s", before_s, after_s);
        }
    }
    assert_true(server_status(server, "world_time_s") >= 3 * 3600);
    server_stop(server);
}

static void a_kill_during_the_very_first_start_needs_no_repair(void **state) {
    server_process *server = *state;
    const testing_path data = testing_join(&server->folder, "data");
    for (int64_t delay_us = 0; delay_us < 20000; delay_us = delay_us * 3 / 2 + 50) {
        const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
        server_launch(server, NULL);
        while (access(data.text, F_OK) != 0) {
            assert_true(process_now_ms() < deadline_ms);
            process_sleep_us(20);
        }
        process_sleep_us(delay_us);
        server_kill(server);
        server_start(server, NULL);
        server_ask(server, "spawn crate 0 ground 0");
        server_kill(server);
        testing_remove_folder(&data);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVER_TEST(nothing_confirmed_is_lost_or_doubled),
        SERVER_TEST(world_time_never_runs_back),
        SERVER_TEST(a_kill_during_the_very_first_start_needs_no_repair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
