/* A client's life, from creation through logins to its end, and what it sends. */
#include <string.h>

#include "client/state.h"
#include "support/memory.h"

#define MAX_EVENTS_PER_UPDATE 4096 /* So that an update ends however fast packets come. */

terrane_client_def terrane_client_def_default(void) {
    return (terrane_client_def){.timeout_ms = 10000, .reconnect_ms = 60000, .rebase_radius_m = 2000};
}

static bool def_is_valid(const terrane_client_def *def) {
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        if (def->radius_m[level] < 0) {
            return false;
        }
    }
    return def->timeout_ms > 0 && memory_is_zero(def->reserved, sizeof def->reserved) &&
           memory_is_zero((const void *)def->callbacks.reserved, sizeof def->callbacks.reserved);
}

static bool read_identity(const terrane_client_def *def, token *held_out) {
    if (def->token != NULL) {
        return def->account == NULL && token_parse(def->token, held_out);
    }
    return def->account != NULL && def->account[0] != '\0' && strlen(def->account) <= TERRANE_MAX_ACCOUNT_BYTES &&
           value_is_sound(terrane_text(def->account));
}

terrane_status client_create_on_link(const terrane_client_def *def, client_link network, uint32_t instance,
                                     terrane_client **client_out) {
    token held = {0};
    if (!def_is_valid(def) || !read_identity(def, &held)) {
        return TERRANE_ERR_INVALID;
    }
    terrane_client *client = memory_zeroed(1, sizeof *client);
    client->callbacks = def->callbacks;
    client->hello = (wire_hello){.version = TERRANE_PROTOCOL_VERSION,
                                 .instance = instance,
                                 .without_terrain = def->without_terrain,
                                 .caches = def->cache_bytes > 0};
    client->held = held;
    if (def->account != NULL) {
        memcpy(client->hello.account, def->account, strlen(def->account) + 1);
    }
    memcpy(client->hello.radius_m, def->radius_m, sizeof def->radius_m);
    client->rebase_radius_units = def->rebase_radius_m * TERRANE_UNITS_PER_M;
    client->line = connection_make(network, def, instance);
    client->view.callbacks = &client->callbacks;
    client->view.without_terrain = def->without_terrain;
    tile_cache_init(&client->cache, def->cache_bytes);
    *client_out = client;
    return TERRANE_OK;
}

void terrane_client_destroy(terrane_client *client) {
    if (client == NULL) {
        return;
    }
    client->callbacks = (terrane_client_callbacks){0};
    handover_give_up(client);
    connection_free(&client->line);
    handshake_free(client);
    mirror_clear(&client->view);
    tile_cache_free(&client->cache);
    requests_free(&client->requests);
    wire_welcome_free(&client->welcome);
    unpacker_free(&client->reader);
    free(client->reason_text);
    free(client);
}

/* Logins */

static void set_reason(terrane_client *client, terrane_reason reason, const char *text) {
    client->reason = reason;
    free(client->reason_text);
    client->reason_text = text == NULL || text[0] == '\0' ? NULL : memory_copy_text(text);
}

static void give_up_requests(terrane_client *client) {
    while (client->requests.count > 0) {
        const terrane_reply reply = {
            .request = client->requests.items[0].number,
            .outcome = TERRANE_UNKNOWN,
            .result = terrane_text("outcome unknown: the connection ended before the reply came"),
        };
        requests_remove(&client->requests, reply.request);
        CALL_BACK(&client->callbacks, replied, &reply);
    }
}

static void say_hello(terrane_client *client) {
    if (!client->moving.is_under_way) {
        mirror_clear(&client->view);
    }
    client->wants.count = 0;
    client->login = LOGIN_ASKED;
    handshake_begin(client);
}

void client_repeat_requests(terrane_client *client, bool resumed) {
    if (!resumed || client->missed_a_welcome) {
        give_up_requests(client);
    }
    client->missed_a_welcome = false;
    for (size_t i = 0; i < client->requests.count; i++) {
        client_send(client, WIRE_CONTROL, buffer_slice(&client->requests.items[i].message));
    }
}

void client_start_playing(terrane_client *client) {
    client_repeat_requests(client, client->welcome.resumed);
    connection_logged_in(&client->line);
    set_reason(client, TERRANE_REASON_NONE, NULL);
    client_follow_with_origin(client);
    client->stats.reconnects += client->state == TERRANE_RECONNECTING;
    client->state = TERRANE_PLAYING;
    CALL_BACK(&client->callbacks, state_changed, client->state);
    mirror_show_tiles(&client->view);
}

/* If another instance played meanwhile and this login was let in unseen, the next welcome says "resumed" although the
 * server has forgotten the old requests, and would run them a second time. */
static bool may_have_missed_a_welcome(const terrane_client *client, terrane_reason reason) {
    return client->login == LOGIN_ASKED
               ? reason != TERRANE_REASON_FULL && reason != TERRANE_REASON_UNAVAILABLE && !handshake_is_awaited(client)
               : client->login == LOGIN_WELCOMED && (client->state != TERRANE_PLAYING || client->moving.is_under_way) &&
                     !client->welcome.resumed;
}

void client_end_connection(terrane_client *client, terrane_reason reason, const char *text) {
    const bool may_have_missed = may_have_missed_a_welcome(client, reason);
    if (handover_give_up(client)) {
        return;
    }
    client->missed_a_welcome |= may_have_missed;
    client->login = LOGIN_NONE;
    handshake_end(client);
    set_reason(client, reason, text);
    const terrane_state before = client->state;
    client->state = connection_end(&client->line, reason, client->now_us) ? TERRANE_RECONNECTING : TERRANE_CLOSED;
    if (client->state == TERRANE_CLOSED) {
        give_up_requests(client);
    }
    if (client->state != before) {
        CALL_BACK(&client->callbacks, state_changed, client->state);
    }
}

/* The player */

void client_follow_with_origin(terrane_client *client) {
    const terrane_position player = prediction_body(&client->path).position, corner = {.cell = player.cell};
    if (terrane_vector_within(terrane_position_subtract(player, client->origin), client->rebase_radius_units) ||
        terrane_position_equal(corner, client->origin)) {
        return;
    }
    const terrane_vector shift = terrane_position_subtract(corner, client->origin);
    client->origin = corner;
    client->stats.rebases++;
    CALL_BACK(&client->callbacks, rebased, shift);
}

/* Every message repeats all the pending inputs, so that a lost one costs no round trip. */
static void send_inputs(terrane_client *client) {
    if (client->moving.is_under_way) {
        return;
    }
    const wire_move move = prediction_message(&client->path);
    buffer message = {0};
    wire_encode_move(&message, &move);
    client_send(client, WIRE_MOVEMENT, buffer_slice(&message));
    buffer_free(&message);
    client->inputs_sent_us = client->now_us;
}

terrane_status terrane_client_move(terrane_client *client, terrane_input input) {
    if (client->state != TERRANE_PLAYING) {
        return TERRANE_ERR_NOT_READY;
    }
    if (client->path.pending_count == TERRANE_MAX_PENDING_INPUTS) {
        return TERRANE_ERR_BUSY;
    }
    prediction_push(&client->path, input);
    client_predict(client, pace_take_input(&client->time));
    send_inputs(client);
    return TERRANE_OK;
}

terrane_status terrane_client_act(terrane_client *client, const terrane_action *action, uint32_t *request_out) {
    if (client->state != TERRANE_PLAYING) {
        return TERRANE_ERR_NOT_READY;
    }
    const terrane_status status = requests_add(&client->requests, action, pace_view_time(&client->time));
    if (status != TERRANE_OK) {
        return status;
    }
    const open_request *added = &client->requests.items[client->requests.count - 1];
    if (!client->moving.is_under_way) {
        client_send(client, WIRE_CONTROL, buffer_slice(&added->message));
    }
    if (request_out != NULL) {
        *request_out = added->number;
    }
    return TERRANE_OK;
}

/* Running */

static void take_event(terrane_client *client, const link_event *event) {
    switch (event->type) {
    case LINK_CONNECTED:
        say_hello(client);
        break;
    case LINK_PACKET:
        client_take_packet(client, event->channel, event->packet);
        break;
    case LINK_CLOSED:
        client_end_connection(client, (terrane_reason)event->code, NULL);
        break;
    }
}

/* Two ticks, so that a game that moves on every tick sends nothing extra. */
static bool inputs_need_repeating(const terrane_client *client) {
    return client->path.pending_count > 0 && client->now_us - client->inputs_sent_us >= 2 * TERRANE_TICK_US;
}

void terrane_client_update(terrane_client *client, int64_t now_us) {
    pace_advance(&client->time, now_us - client->now_us, client->path.confirmed.waiting > 0);
    client->now_us = now_us;
    if (client->keys_are_spent) {
        client_end_connection(client, TERRANE_REASON_LOST, NULL);
    }
    handover_hear_former(client);
    link_event event;
    for (int i = 0; i < MAX_EVENTS_PER_UPDATE && connection_poll(&client->line, now_us, &event); i++) {
        take_event(client, &event);
    }
    client_send_wants(client);
    if (client->state != TERRANE_PLAYING) {
        return;
    }
    mirror_drop_old_tiles(&client->view, client->path.confirmed.body.position, client->welcome.world.radius_m);
    pace_observe(&client->time, client->tick);
    client_predict(client, client->time.input_us); /* The ground that it was waiting for may have come. */
    client_follow_with_origin(client);
    if (inputs_need_repeating(client)) {
        send_inputs(client);
    }
}

void terrane_client_wait(terrane_client *client, uint32_t timeout_ms) {
    const client_link *network = &client->line.network;
    if (network->wait != NULL) {
        network->wait(network->context, timeout_ms);
    }
}
