/* Logins by token and by ticket, and what can be done with a copy of one. */
#include <inttypes.h>
#include <string.h>

#include "plain.h"
#include "sealed_client.h"
#include "traffic.h"

#define NEW_KEY "ffffffffffffffffffffffffffffffff"
#define HOUR_MS INT64_C(3600000)

static token token_for(harness *rig, const char *account) {
    return harness_token(rig, HARNESS_KEY, account, 60);
}

static void expect_refused(harness *rig, token held, terrane_reason reason, const char *words) {
    sealed_client who;
    sealed_play(rig, &who, held);
    assert_false(who.welcomed);
    sealed_expect_refusal(rig, &who, reason, words);
}

/* Returns its ticket. */
static token expect_welcomed(harness *rig, token held) {
    sealed_client who;
    sealed_play(rig, &who, held);
    assert_true(who.welcomed);
    sealed_free(&who);
    return who.ticket;
}

static void restart(harness *rig) {
    harness_crash(rig);
    harness_start(rig);
}

static int64_t earn(harness *rig, harness_client *who) {
    return harness_act(rig, who, (terrane_action){.name = "earn"}).result.as.integer;
}

static void await_return(harness *rig, const harness_client *who) {
    HARNESS_AWAIT(rig, terrane_client_state(who->client) == TERRANE_RECONNECTING);
    harness_await_view(rig, who);
}

static bool holds(const buffer *whole, const void *part, size_t size) {
    return memmem(whole->data, whole->size, part, size) != NULL;
}

static void a_client_plays_by_token_on_a_bad_line_and_resumes_after_a_cut_and_a_crash(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_connect(rig, "ann");
    fake_line_set_faults(ann->line, (fake_line_faults){20000, 80000, .loss_percent = 10, .duplicate_percent = 20});
    harness_await_view(rig, ann);
    ann->input.x_units = METRES(1);
    harness_run(rig, 40);
    assert_int_equal(earn(rig, ann), 1);
    harness_move_wall_clock(rig, HOUR_MS); /* Its token has long expired. */
    fake_line_cut(ann->line);
    await_return(rig, ann);
    assert_int_equal(earn(rig, ann), 2);
    restart(rig);
    await_return(rig, ann);
    assert_int_equal(earn(rig, ann), 3);
    assert_int_equal(terrane_client_stats(ann->client).reconnects, 2);
}

static void a_token_works_once_also_across_a_crash(void **state) {
    harness *rig = *state;
    const token first = token_for(rig, "ann"), second = token_for(rig, "ann");
    expect_welcomed(rig, second);
    expect_refused(rig, second, TERRANE_REASON_TOKEN, "used before");
    expect_welcomed(rig, first);
    restart(rig);
    expect_refused(rig, first, TERRANE_REASON_TOKEN, "used before");
    expect_refused(rig, second, TERRANE_REASON_TOKEN, "used before");
}

static void of_two_connections_that_race_with_one_token_one_plays(void **state) {
    harness *rig = *state;
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){.read_delay_percent = 60, .commit_delay_percent = 90});
    for (int lead = 0; lead < 20; lead++) {
        const token held = token_for(rig, "ann");
        sealed_client first, second;
        sealed_say_hello(rig, &first, held);
        sealed_say_hello(rig, &second, held);
        sealed_prove(&first);
        for (int i = 0; i < lead; i++) {
            harness_step(rig);
        }
        sealed_prove(&second);
        sealed_expect_refusal(rig, &second, TERRANE_REASON_TOKEN, "used before");
        HARNESS_AWAIT(rig, sealed_receive(&first)->welcomed);
        sealed_free(&first);
    }
}

static void a_used_token_stays_used_when_its_record_overflows_or_the_clock_goes_back(void **state) {
    harness *rig = *state;
    const token first = token_for(rig, "ann"), bobs = token_for(rig, "bob");
    expect_welcomed(rig, first);
    for (int i = 0; i < ACCESS_MAX_SPENT + 1; i++) {
        expect_welcomed(rig, token_for(rig, "ann"));
    }
    expect_refused(rig, first, TERRANE_REASON_TOKEN, "used before");

    expect_welcomed(rig, bobs);
    harness_move_wall_clock(rig, HOUR_MS);
    expect_welcomed(rig, token_for(rig, "bob"));
    harness_move_wall_clock(rig, -HOUR_MS);
    expect_refused(rig, bobs, TERRANE_REASON_TOKEN, "used before");
}

static void a_token_that_is_expired_foreign_or_too_lasting_is_refused_and_so_is_a_guest(void **state) {
    harness *rig = *state;
    const token held = token_for(rig, "ann");
    harness_move_wall_clock(rig, 65000);
    expect_refused(rig, held, TERRANE_REASON_TOKEN, "expired 5 s ago");
    expect_refused(rig, harness_token(rig, NEW_KEY, "ann", 60), TERRANE_REASON_TOKEN, "not made with a key");
    expect_refused(rig, harness_token(rig, HARNESS_KEY, "ann", 200000), TERRANE_REASON_TOKEN, "more than a day");
    expect_refused(rig, token_for(rig, "a\nb"), TERRANE_REASON_BAD_NAME, "control");
    raw_client raw;
    raw_login(rig, &raw, "ann", 1);
    HARNESS_AWAIT(rig, raw_receive(&raw)->closed);
    assert_int_equal(raw.close_code, TERRANE_REASON_TOKEN);
    testing_assert_contains(raw.seen.refusal_text.text, "no guests");
    raw_free(&raw);
}

static void a_server_without_a_key_refuses_tokens(void **state) {
    expect_refused(*state, token_for(*state, "ann"), TERRANE_REASON_TOKEN, "no token key");
}

static void a_copy_of_a_login_neither_uses_up_the_token_nor_ends_the_session(void **state) {
    harness *rig = *state;
    const token held = token_for(rig, "ann");
    sealed_client owner, copier;
    sealed_play(rig, &copier, (token){.voucher = held.voucher});
    assert_int_equal(copier.on_the_wire.size, 20); /* The challenge is all that it is sent. */
    assert_true(copier.on_the_wire.size < copier.hello.size);
    sealed_expect_refusal(rig, &copier, TERRANE_REASON_TOKEN, "");

    sealed_say_hello(rig, &owner, held);
    assert_false(holds(&owner.hello, held.secret, sizeof(held.secret)));
    buffer proof = sealed_proof(&owner);
    owner.link.send(owner.link.context, WIRE_CONTROL, buffer_slice(&proof));
    HARNESS_AWAIT(rig, sealed_receive(&owner)->welcomed);

    sealed_say_hello(rig, &copier, (token){.voucher = held.voucher});
    copier.link.send(copier.link.context, WIRE_CONTROL, buffer_slice(&proof));
    sealed_expect_refusal(rig, &copier, TERRANE_REASON_TOKEN, "");
    expect_refused(rig, (token){.voucher = owner.ticket.voucher}, TERRANE_REASON_TOKEN, "");
    assert_false(sealed_receive(&owner)->closed);
    buffer_free(&proof);
    sealed_free(&owner);
}

static void the_same_hello_never_brings_the_same_keystream(void **state) {
    harness *rig = *state;
    const token ticket = expect_welcomed(rig, token_for(rig, "ann"));
    buffer proofs[3];
    for (size_t i = 0; i < COUNT_OF(proofs); i++) {
        sealed_client who;
        sealed_say_hello(rig, &who, ticket);
        proofs[i] = sealed_act(&who, 1, "the same message each time");
        sealed_free(&who);
        for (size_t j = 0; j < i; j++) {
            assert_memory_not_equal(proofs[i].data, proofs[j].data, proofs[i].size - CIPHER_TAG_BYTES);
        }
        if (i == 1) {
            restart(rig);
        }
    }
    for (size_t i = 0; i < COUNT_OF(proofs); i++) {
        buffer_free(&proofs[i]);
    }
}

static void a_repeated_or_changed_action_has_no_effect_and_ends_the_connection(void **state) {
    harness *rig = *state;
    for (int changed = 0; changed <= 1; changed++) {
        sealed_client who;
        sealed_play(rig, &who, token_for(rig, "ann"));
        buffer packet = sealed_act(&who, 1 + (uint32_t)changed, "earn");
        who.link.send(who.link.context, WIRE_MOVEMENT, buffer_slice(&packet)); /* Ignored. */
        packet.data[CIPHER_COUNTER_BYTES + 2] ^= (uint8_t)changed;
        who.link.send(who.link.context, WIRE_CONTROL, buffer_slice(&packet));
        who.link.send(who.link.context, WIRE_CONTROL, buffer_slice(&packet));
        sealed_expect_refusal(rig, &who, TERRANE_REASON_TAMPERED, "changed");
        buffer_free(&packet);
    }
    assert_int_equal(earn(rig, harness_join(rig, "ann")), 2);
}

static void a_replaced_kicked_or_banned_client_cannot_come_back_by_its_ticket(void **state) {
    harness *rig = *state;
    const token replaced = expect_welcomed(rig, token_for(rig, "ann"));
    const token kicked = expect_welcomed(rig, token_for(rig, "bob")),
                banned = expect_welcomed(rig, token_for(rig, "cy"));
    harness_client *ann = harness_join(rig, "ann");
    harness_admin(rig, "kick bob");
    harness_admin(rig, "ban cy");
    for (int crashes = 0; crashes < 2; crashes++) {
        expect_refused(rig, replaced, TERRANE_REASON_REPLACED, "somewhere else");
        expect_refused(rig, kicked, TERRANE_REASON_KICKED, "operator");
        expect_refused(rig, banned, TERRANE_REASON_BANNED, "banned");
        assert_int_equal(terrane_client_stats(ann->client).reconnects, crashes);
        restart(rig);
        await_return(rig, ann);
    }
    harness_admin(rig, "unban cy");
    expect_refused(rig, banned, TERRANE_REASON_KICKED, "new token");
    expect_welcomed(rig, token_for(rig, "bob"));
    expect_welcomed(rig, token_for(rig, "cy"));
}

static void a_ticket_lasts_a_day(void **state) {
    harness *rig = *state;
    const token ticket = expect_welcomed(rig, token_for(rig, "ann"));
    harness_move_wall_clock(rig, 23 * HOUR_MS);
    expect_welcomed(rig, ticket);
    harness_move_wall_clock(rig, HOUR_MS);
    expect_refused(rig, ticket, TERRANE_REASON_TOKEN, "ticket expired");
}

static void a_token_is_not_used_up_by_a_failing_disk_or_a_full_server(void **state) {
    harness_def def = plain_def();
    def.tokens = true;
    def.max_players = 1;
    harness *rig = *state = harness_create(def);
    harness_client *ann = harness_join(rig, "ann");
    const token held = token_for(rig, "bob");
    expect_refused(rig, held, TERRANE_REASON_FULL, "full");
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){.failing = true});
    harness_drop(rig, ann);
    harness_run(rig, 3);
    expect_refused(rig, held, TERRANE_REASON_ERROR, "cannot store");
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){0});
    harness_run(rig, 3);
    expect_welcomed(rig, held);
}

static void a_damaged_record_of_logins_lets_nobody_in_until_a_kick(void **state) {
    harness *rig = *state;
    const token held = token_for(rig, "ann");
    expect_welcomed(rig, held);
    harness_run(rig, 3);
    fake_disk_damage(harness_disk(rig), DISK_LOGINS, 0);
    expect_refused(rig, held, TERRANE_REASON_ERROR, "cannot be read");
    harness_admin(rig, "kick ann");
    expect_welcomed(rig, token_for(rig, "ann"));
}

static void keys_rotate_under_a_player_and_a_bad_file_keeps_the_old_ones(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    harness_write_key_file(rig, "short");
    testing_assert_contains(json_string_value(json_object_get(harness_try_admin(rig, "reload"), "error")),
                            "the old keys were kept");
    expect_welcomed(rig, token_for(rig, "bob"));

    harness_write_key_file(rig, NEW_KEY "\n" HARNESS_KEY);
    harness_admin(rig, "reload");
    expect_welcomed(rig, token_for(rig, "bob"));
    expect_welcomed(rig, harness_token(rig, NEW_KEY, "bob", 60));

    harness_write_key_file(rig, NEW_KEY);
    harness_admin(rig, "reload");
    expect_refused(rig, token_for(rig, "bob"), TERRANE_REASON_TOKEN, "not made with a key");
    harness_run(rig, 20);
    assert_int_equal(terrane_client_stats(ann->client).reconnects, 0);
    restart(rig);
    await_return(rig, ann);
}

static bool was_told_of(const sealed_client *who, terrane_id id) {
    for (size_t i = 0; i < who->objects.count; i++) {
        if (who->objects.items[i] == id) {
            return true;
        }
    }
    return false;
}

static void hidden_props_and_objects_out_of_view_are_not_in_the_decrypted_traffic(void **state) {
    harness *rig = *state;
    const harness_client *bob = harness_join(rig, "bob");
    harness_teleport(rig, bob, 900, 64);
    const terrane_id safe = harness_spawn(rig, "safe", 70, 70), near = harness_spawn(rig, "sign", 72, 70);
    const terrane_id far = harness_spawn(rig, "sign", 900, 70);
    harness_admin(rig, "set %" PRIu64 " owner=%" PRIu64 " gold=500 code=600", safe, harness_player_id(bob));
    sealed_client ann;
    sealed_play(rig, &ann, token_for(rig, "ann"));
    HARNESS_AWAIT(rig, was_told_of(sealed_receive(&ann), safe));
    harness_admin(rig, "set %" PRIu64 " gold=700 code=800 locked=true", safe);
    harness_admin(rig, "set ann coins=7");
    harness_admin(rig, "set %" PRIu64 " words=faraway", far);
    harness_admin(rig, "set %" PRIu64 " words=nearabout", near);
    for (int tick = 0; tick < 60; tick++) {
        harness_run(rig, 1);
        sealed_receive(&ann);
    }
    assert_int_equal(ann.largest_integer, 7);
    assert_false(was_told_of(&ann, far) || was_told_of(&ann, harness_player_id(bob)));
    assert_true(holds(&ann.decrypted, "nearabout", 9) && !holds(&ann.decrypted, "faraway", 7));
    assert_false(holds(&ann.on_the_wire, "nearabout", 9) || holds(&ann.on_the_wire, "plain", 5));
    assert_false(holds(&ann.on_the_wire, ann.ticket.secret, sizeof(ann.ticket.secret)));
    sealed_free(&ann);
}

static void a_client_that_never_answers_the_challenge_is_closed(void **state) {
    sealed_client who;
    sealed_say_hello(*state, &who, token_for(*state, "ann"));
    sealed_expect_refusal(*state, &who, TERRANE_REASON_SLOW, "no proof");
}

static void a_ban_holds_for_an_account_that_is_online_offline_or_unknown_and_after_a_crash(void **state) {
    harness *rig = *state;
    const harness_client *ann = harness_join(rig, "ann");
    harness_drop(rig, harness_join(rig, "bob"));
    harness_run(rig, 2);
    assert_ptr_equal(json_object_get(harness_admin(rig, "ban ann"), "was_online"), json_true());
    assert_ptr_equal(json_object_get(harness_admin(rig, "ban bob"), "was_online"), json_false());
    HARNESS_AWAIT(rig, terrane_client_reason(ann->client) == TERRANE_REASON_BANNED);
    assert_int_equal(terrane_client_state(ann->client), TERRANE_CLOSED);
    harness_admin(rig, "ban Zoë");
    restart(rig);
    const char *banned[] = {"Zoë", "ann", "bob"};
    for (size_t i = 0; i < COUNT_OF(banned); i++) {
        const json_t *rows = json_object_get(harness_admin(rig, "bans"), "bans");
        assert_int_equal(json_array_size(rows), 3);
        assert_string_equal(json_string_value(json_object_get(json_array_get(rows, i), "account")), banned[i]);
        const harness_client *who = harness_connect(rig, banned[i]);
        HARNESS_AWAIT(rig, terrane_client_reason(who->client) == TERRANE_REASON_BANNED);
    }
    harness_join(rig, "an");
    harness_admin(rig, "unban ann");
    assert_int_equal(json_array_size(json_object_get(harness_admin(rig, "bans b"), "bans")), 1);
    assert_non_null(json_object_get(harness_try_admin(rig, "unban ann"), "error"));
    assert_non_null(json_object_get(harness_try_admin(rig, "kick ann"), "error"));
    ann = harness_join(rig, "ann");
    harness_admin(rig, "kick ann");
    HARNESS_AWAIT(rig, terrane_client_reason(ann->client) == TERRANE_REASON_KICKED);
    assert_int_equal(terrane_client_state(ann->client), TERRANE_CLOSED);
}

static void a_client_that_loads_a_scene_for_15_s_stays_connected_and_catches_up(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    ann->paused = true;
    for (int second = 0; second < 15; second++) {
        harness_spawn(rig, "stone", 70 + second, 70);
        harness_run(rig, TERRANE_TICK_HZ);
    }
    ann->paused = false;
    assert_int_equal(earn(rig, ann), 1);
    assert_int_equal(terrane_client_stats(ann->client).reconnects, 0);
    harness_assert_view_is_true(rig, ann);
}

static int set_up(void **state) {
    harness_def def = plain_def();
    def.tokens = true;
    *state = harness_create(def);
    return 0;
}

#define TOKEN_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, plain_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        TOKEN_TEST(a_client_plays_by_token_on_a_bad_line_and_resumes_after_a_cut_and_a_crash),
        TOKEN_TEST(a_token_works_once_also_across_a_crash),
        TOKEN_TEST(of_two_connections_that_race_with_one_token_one_plays),
        TOKEN_TEST(a_used_token_stays_used_when_its_record_overflows_or_the_clock_goes_back),
        TOKEN_TEST(a_token_that_is_expired_foreign_or_too_lasting_is_refused_and_so_is_a_guest),
        PLAIN_TEST(a_server_without_a_key_refuses_tokens),
        TOKEN_TEST(a_copy_of_a_login_neither_uses_up_the_token_nor_ends_the_session),
        TOKEN_TEST(the_same_hello_never_brings_the_same_keystream),
        TOKEN_TEST(a_repeated_or_changed_action_has_no_effect_and_ends_the_connection),
        TOKEN_TEST(a_replaced_kicked_or_banned_client_cannot_come_back_by_its_ticket),
        TOKEN_TEST(a_ticket_lasts_a_day),
        cmocka_unit_test_teardown(a_token_is_not_used_up_by_a_failing_disk_or_a_full_server, plain_teardown),
        TOKEN_TEST(a_damaged_record_of_logins_lets_nobody_in_until_a_kick),
        TOKEN_TEST(keys_rotate_under_a_player_and_a_bad_file_keeps_the_old_ones),
        TOKEN_TEST(hidden_props_and_objects_out_of_view_are_not_in_the_decrypted_traffic),
        TOKEN_TEST(a_client_that_never_answers_the_challenge_is_closed),
        PLAIN_TEST(a_ban_holds_for_an_account_that_is_online_offline_or_unknown_and_after_a_crash),
        TOKEN_TEST(a_client_that_loads_a_scene_for_15_s_stays_connected_and_catches_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
