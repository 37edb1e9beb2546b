#include "guest.h"

#include "access/token.h"

static void on_reply(void *context, const terrane_reply *reply) {
    guest *visitor = context;
    visitor->answered++;
    if (reply->outcome == TERRANE_DONE) {
        array_push(&visitor->built, (terrane_id)reply->result.as.integer);
    }
}

static void connect_as(guest *visitor, const server_process *server, const char *account, const char *issued) {
    *visitor = (guest){0};
    terrane_client_def def = terrane_client_def_default();
    def.address = server->address;
    def.account = account;
    def.token = issued;
    def.reconnect_ms = 0;
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        def.radius_m[level] = TERRANE_CELL_M; /* The view is not what these tests are about. */
    }
    def.callbacks = (terrane_client_callbacks){.context = visitor, .replied = on_reply};
    assert_int_equal(terrane_client_create(&def, &visitor->client), TERRANE_OK);
}

void guest_connect(guest *visitor, const server_process *server, const char *account) {
    if (server->has_key) {
        const token_text issued = token_issue(PROCESS_KEY, account, TOKEN_DEFAULT_LIFETIME_S);
        connect_as(visitor, server, NULL, issued.text);
    } else {
        connect_as(visitor, server, account, NULL);
    }
}

void guest_connect_by_token(guest *visitor, const server_process *server, const char *issued) {
    connect_as(visitor, server, NULL, issued);
}

void guest_join(guest *visitor, const server_process *server, const char *account) {
    guest_connect(visitor, server, account);
    guest_wait_until(visitor, TERRANE_PLAYING);
}

void guest_leave(guest *visitor) {
    terrane_client_destroy(visitor->client);
    array_free(&visitor->built);
}

void guest_update(guest *visitor) {
    terrane_client_wait(visitor->client, 1);
    terrane_client_update(visitor->client, terrane_now_us());
}

void guest_wait_until(guest *visitor, terrane_state state) {
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    while (terrane_client_state(visitor->client) != state) {
        if (terrane_client_state(visitor->client) == TERRANE_CLOSED) {
            fail_msg("the connection ended: %s", terrane_client_reason_text(visitor->client));
        }
        assert_true(process_now_ms() < deadline_ms);
        guest_update(visitor);
    }
}

void guest_expect_refusal(const server_process *server, const char *issued, terrane_reason reason, const char *words) {
    guest visitor;
    guest_connect_by_token(&visitor, server, issued);
    guest_wait_until(&visitor, TERRANE_CLOSED);
    assert_int_equal(terrane_client_reason(visitor.client), reason);
    testing_assert_contains(terrane_client_reason_text(visitor.client), words);
    guest_leave(&visitor);
}

void guest_build(guest *visitor) {
    const terrane_value arguments[] = {terrane_text("kind"), terrane_text("crate")};
    const terrane_vector aside = {.x = 3 * TERRANE_UNITS_PER_M};
    const terrane_action build = {
        .name = "build",
        .has_pose = true,
        .position = terrane_position_add(terrane_client_player(visitor->client).confirmed.position, aside),
        .arguments = terrane_map(arguments, 1),
    };
    assert_int_equal(terrane_client_act(visitor->client, &build, NULL), TERRANE_OK);
    visitor->asked++;
}

terrane_id guest_build_and_wait(guest *visitor) {
    const size_t built_before = visitor->built.count;
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    guest_build(visitor);
    while (visitor->answered < visitor->asked) {
        assert_true(process_now_ms() < deadline_ms);
        guest_update(visitor);
    }
    assert_int_equal(visitor->built.count, built_before + 1);
    return visitor->built.items[built_before];
}
