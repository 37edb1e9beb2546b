/* What random players do, and what their lines do to them. */
#include <stdio.h>
#include <string.h>

#include "ids.h"
#include "run.h"

#define STEP_UNITS (2 * TERRANE_UNITS_PER_M)

/* Every hidden text is "secret:" and who may see it. The mirror holds all that a client is sent. */
static void check_secrets(seat *place) {
    const harness_client *who = place->who;
    size_t cursor = 0;
    if (place->news_checked == who->objects_added + who->objects_changed) {
        return;
    }
    place->news_checked = who->objects_added + who->objects_changed;
    for (const terrane_object *seen; (seen = terrane_client_next_object(who->client, &cursor)) != NULL;) {
        const terrane_value secret = terrane_client_prop(who->client, seen, "secret");
        if (terrane_client_prop(who->client, seen, "lock").type != TERRANE_NIL ||
            (secret.count > 0 && strcmp(secret.as.text + strlen("secret:"), run_account(place->account)) != 0)) {
            fail_msg("%s was sent a secret of a %s", run_account(place->account), seen->kind->name);
        }
    }
}

static void change_weather(run *r, const seat *place) {
    fake_line_faults faults = {0};
    if (run_roll(r, 3) > 0) {
        faults.delay_us = run_roll(r, 60000);
        faults.jitter_us = run_roll(r, 80000);
        faults.loss_percent = run_roll(r, 40);
        faults.duplicate_percent = run_roll(r, 30);
    }
    fake_line_set_faults(place->who->line, faults);
}

void players_log_in(run *r, seat *place, int account) {
    *place = (seat){.who = harness_connect(r->rig, run_account(account)), .account = account, .login = ++r->logins};
    run_trace(r, "login %u as %s", place->login, run_account(account));
    r->host->totals.logins++;
}

void players_log_out(run *r, seat *place) {
    run_trace(r, "login %u leaves", place->login);
    harness_drop(r->rig, place->who);
    array_free(&place->deeds);
    place->who = NULL;
}

/* Its id may be of a chest that a crash will undo, which must then be refused. */
static void learn_of_chests(run *r, const terrane_client *client) {
    size_t cursor = 0;
    for (const terrane_object *seen; (seen = terrane_client_next_object(client, &cursor)) != NULL;) {
        bool known = strcmp(seen->kind->name, "chest") != 0 || id_source_of(seen->id) != ID_BUILT;
        for (size_t i = 0; !known && i < r->chests.count; i++) {
            known = r->chests.items[i] == seen->id;
        }
        if (!known) {
            array_push(&r->chests, seen->id);
        }
    }
}

static void act(run *r, seat *place) {
    learn_of_chests(r, place->who->client);
    deed wanted = run_make_deed(r, (deed_type)run_roll(r, DEED_FUMBLE + 1));
    wanted.actor = id_player(run_account(place->account));
    wanted.login = place->login;
    const terrane_value arguments[] = {terrane_text("number"), terrane_integer((int64_t)r->deeds.count),
                                       terrane_text("amount"), terrane_integer(wanted.amount),
                                       terrane_text("parent"), terrane_integer((int64_t)wanted.parent)};
    const terrane_action action = {.name = deed_name(wanted.type),
                                   .target = wanted.target,
                                   .has_pose = true,
                                   .position = wanted.position,
                                   .arguments = terrane_map(arguments, 3)};
    if (terrane_client_act(place->who->client, &action, NULL) == TERRANE_OK) {
        array_push(&place->deeds, run_add_deed(r, wanted));
    }
}

static void walk(run *r, const seat *place) {
    terrane_input input = {0};
    if (run_roll(r, 4) > 0) {
        input.x_units = (int32_t)testing_between(&r->random, -STEP_UNITS, STEP_UNITS);
        input.z_units = (int32_t)testing_between(&r->random, -STEP_UNITS, STEP_UNITS) / 4;
        input.yaw = (uint16_t)testing_next(&r->random);
        input.jump = run_roll(r, 10) == 0;
    }
    place->who->input = input;
}

void players_do_something(run *r) {
    seat *place = &r->seats[run_roll(r, RUN_SEATS)];
    const int choice = run_roll(r, 100);
    if (place->who == NULL) {
        if (choice < (place < r->seats + RUN_ACCOUNTS ? 50 : 3)) {
            players_log_in(r, place,
                           place < r->seats + RUN_ACCOUNTS ? (int)(place - r->seats) : run_roll(r, RUN_ACCOUNTS));
            change_weather(r, place);
        }
    } else if (choice < 1) {
        players_log_out(r, place);
    } else if (choice < 3) {
        run_trace(r, "login %u is cut off", place->login); /* So it will repeat what was not answered. */
        fake_line_cut(place->who->line);
    } else if (choice < 5 || (place->who->paused && choice < 40)) {
        place->who->paused = !place->who->paused;
    } else if (choice < 8) {
        change_weather(r, place);
    } else if (choice < 30) {
        walk(r, place);
    } else if (!r->only_looks && r->deeds.count < RUN_MAX_DEEDS) {
        act(r, place);
    }
}

static void take_reply(run *r, const seat *place, const terrane_reply *reply) {
    assert_in_range(reply->request, 1, place->deeds.count);
    const size_t number = place->deeds.items[reply->request - 1];
    if (reply->outcome == TERRANE_DONE) {
        run_trace(r, "deed %zu is confirmed", number);
        assert_true(terrane_value_equal(reply->result, terrane_integer((int64_t)number)));
        r->deeds.items[number].fate = FATE_CONFIRMED;
    } else if (reply->outcome == TERRANE_REFUSED) {
        run_trace(r, "deed %zu is refused: %s", number, reply->result.as.text);
        r->deeds.items[number].fate = FATE_REFUSED;
    }
}

void players_take_replies(run *r) {
    for (seat *place = r->seats; place < r->seats + RUN_SEATS; place++) {
        if (place->who == NULL) {
            continue;
        }
        while (place->replies_taken < place->who->replies.count) {
            take_reply(r, place, &place->who->replies.items[place->replies_taken++]);
        }
        check_secrets(place);
        const terrane_client *client = place->who->client;
        if (terrane_client_state(client) == TERRANE_CLOSED) {
            const terrane_reason reason = terrane_client_reason(client);
            run_trace(r, "login %u is closed: %s", place->login, terrane_client_reason_text(client));
            if (reason == TERRANE_REASON_MALFORMED || reason == TERRANE_REASON_BAD_SERVER ||
                reason == TERRANE_REASON_TAMPERED) {
                fail_msg("one end broke the protocol: %s", terrane_client_reason_text(client));
            }
            assert_int_equal(place->replies_taken, place->deeds.count);
            players_log_out(r, place);
        }
    }
}

bool players_are_answered(const run *r) {
    for (const seat *place = r->seats; place < r->seats + RUN_SEATS; place++) {
        if (place->who != NULL &&
            (place->replies_taken < place->deeds.count || terrane_client_missing_tiles(place->who->client) > 0)) {
            return false;
        }
    }
    return true;
}
