#include "session.h"

#include <assert.h>
#include <string.h>

#include "account.h"
#include "log.h"

static_assert(WIRE_VIEW_TIME_ONE == TICK_TIME_ONE, "view times are passed on as they come");

struct session {
    session_host *host;
    transport_peer peer;
    char account[ACCOUNT_MAX_BYTES + 1]; /* Empty until its hello is accepted. */
    player *who;                         /* From the hello until the world or the client ends the login. */
    viewer *sight;                       /* From the hello on. */
    bool joined;
    bool playing; /* It has been sent the welcome. */
    uint32_t silent_ticks, packet_allowance;
    uint64_t reliable_bytes; /* Sent so far. */
    terrane_reason ending;
    char *ending_text;
};

session *session_open(session_host *host, transport_peer peer) {
    session *client = memory_zeroed(1, sizeof(*client));
    *client = (session){.host = host, .peer = peer, .packet_allowance = NET_PACKET_BURST};
    return client;
}

void session_end(session *client, terrane_reason reason, const char *text) {
    assert(reason != TERRANE_REASON_NONE);
    if (!session_is_over(client)) {
        client->ending = reason;
        client->ending_text = memory_copy_text(text);
    }
}

bool session_is_over(const session *client) {
    return client->ending != TERRANE_REASON_NONE;
}

/* Sending */

static void transmit(const session *client, wire_channel channel, slice packet) {
    const transport *packets = &client->host->def.packets;
    packets->send(packets->context, client->peer, (uint8_t)channel, packet);
}

static size_t unacknowledged(void *context) {
    const session *client = context;
    const transport *packets = &client->host->def.packets;
    return packets->unacknowledged(packets->context, client->peer, WIRE_CONTROL) +
           packets->unacknowledged(packets->context, client->peer, WIRE_TERRAIN);
}

static uint64_t acknowledged(void *context) {
    const session *client = context;
    return client->reliable_bytes - unacknowledged(context);
}

static uint32_t round_trip_ms(void *context) {
    const session *client = context;
    const transport *packets = &client->host->def.packets;
    return packets->round_trip_ms(packets->context, client->peer);
}

static void send_bounded(void *context, wire_channel channel, slice packet) {
    session *client = context;
    if (channel != WIRE_MOVEMENT && unacknowledged(client) + packet.size > NET_MAX_QUEUED_BYTES) {
        session_end(client, TERRANE_REASON_SLOW, "too much is waiting for this client to acknowledge it");
    }
    if (!session_is_over(client)) {
        client->reliable_bytes += channel == WIRE_MOVEMENT ? 0 : packet.size;
        transmit(client, channel, packet);
    }
}

/* What the world says */

static void joined(void *context, bool resumed) {
    session *client = context;
    client->joined = true;
    stream_start_viewer(client->sight, client->who, resumed);
    log_info("%s joined", client->account);
}

/* It follows the tick that committed the action, and so the messages that show its effect. */
static void replied(void *context, uint32_t request, bool ok, terrane_value result) {
    session *client = context;
    buffer *packet = &client->host->packet;
    packet->size = 0;
    wire_encode_reply(packet, &(wire_reply){.request = request, .ok = ok, .result = result});
    send_bounded(client, WIRE_CONTROL, buffer_slice(packet));
}

static void ended(void *context, player_ending ending, const char *reason) {
    session *client = context;
    client->who = NULL;
    session_end(client, ending == PLAYER_REPLACED ? TERRANE_REASON_REPLACED : TERRANE_REASON_ERROR, reason);
}

/* What the client says */

static void take_hello(session *client, const wire_hello *hello) {
    session_host *host = client->host;
    problem why;
    if (hello->version != TERRANE_PROTOCOL_VERSION) {
        problem_set(&why, "the server speaks version %d of the protocol, and the client version %u",
                    TERRANE_PROTOCOL_VERSION, hello->version);
        session_end(client, TERRANE_REASON_VERSION, why.text);
        return;
    }
    const char *fault = account_name_fault(hello->account);
    if (fault) {
        session_end(client, TERRANE_REASON_BAD_NAME, fault);
        return;
    }
    const terrane_id id = id_player(hello->account);
    if (host->by_account.count >= host->def.max_players && !id_map_get(&host->by_account, id)) {
        problem_set(&why, "the server is full: its limit of players is %u", host->def.max_players);
        session_end(client, TERRANE_REASON_FULL, why.text);
        return;
    }
    memcpy(client->account, hello->account, sizeof(client->account));
    viewer_def def = {.player_id = id,
                      .without_terrain = hello->without_terrain,
                      .caches = hello->caches,
                      .out = {.context = client,
                              .send = send_bounded,
                              .unacknowledged = unacknowledged,
                              .acknowledged = acknowledged,
                              .round_trip_ms = round_trip_ms}};
    memcpy(def.radius_m, hello->radius_m, sizeof(def.radius_m));
    client->sight = stream_add_viewer(host->sights, &def);
    id_map_put(&host->by_account, id, client);
    const player_listener listener = {.context = client, .joined = joined, .replied = replied, .ended = ended};
    client->who = player_join(host->def.w, hello->account, hello->instance, listener);
}

static void take_move(session *client, const wire_move *move) {
    for (uint32_t i = 0; i < move->count; i++) {
        player_push_input(client->who, move->first + i, move->inputs[i]);
    }
}

static void take_act(session *client, const wire_act *act) {
    const world_action action = {.name = act->name,
                                 .target = act->target,
                                 .has_pose = act->has_pose,
                                 .at = {.position = act->position, .rotation = act->rotation},
                                 .arguments = act->arguments,
                                 .view_time = act->view_time};
    if (!player_act(client->who, act->request, &action)) {
        session_end(client, TERRANE_REASON_MALFORMED, "too many actions are waiting for their replies");
    }
}

static void take_want(const session *client, const wire_want *want) {
    for (uint32_t i = 0; i < want->count; i++) {
        stream_want(client->sight, want->parts[i]);
    }
}

/* Why a sound message is out of place, or NULL. */
static const char *misplaced(const session *client, uint8_t channel, wire_type type) {
    if (channel != (type == WIRE_MOVE ? WIRE_MOVEMENT : WIRE_CONTROL)) {
        return "a message came on the wrong channel";
    }
    if (type == WIRE_HELLO) {
        return client->who ? "a second hello" : NULL;
    }
    return client->playing ? NULL : "a move or an action came before the login was complete";
}

void session_receive(session *client, uint8_t channel, slice packet) {
    if (session_is_over(client)) {
        return;
    }
    if (client->packet_allowance == 0) {
        session_end(client, TERRANE_REASON_MALFORMED, "the client sends too many packets");
        return;
    }
    client->packet_allowance--;

    wire_client_message message;
    const char *fault = NULL;
    if (!wire_decode_client(&client->host->reader, packet, &message, &fault)) {
        session_end(client, TERRANE_REASON_MALFORMED, fault);
        return;
    }
    fault = misplaced(client, channel, message.type);
    if (fault) {
        session_end(client, TERRANE_REASON_MALFORMED, fault);
    } else if (message.type == WIRE_HELLO) {
        take_hello(client, &message.as.hello);
    } else if (message.type == WIRE_MOVE) {
        take_move(client, &message.as.move);
    } else if (message.type == WIRE_WANT) {
        take_want(client, &message.as.want);
    } else {
        take_act(client, &message.as.act);
    }
    wire_client_message_free(&message);
}

void session_finish_tick(session *client) {
    client->playing = client->joined;
    client->packet_allowance += NET_PACKETS_PER_TICK;
    if (client->packet_allowance > NET_PACKET_BURST) {
        client->packet_allowance = NET_PACKET_BURST;
    }
    if (!client->who && ++client->silent_ticks >= NET_HELLO_TICKS) {
        session_end(client, TERRANE_REASON_SLOW, "no hello came in time");
    }
}

static void refuse(session *client) {
    session_host *host = client->host;
    host->packet.size = 0;
    wire_encode_refuse(&host->packet, &(wire_refuse){.reason = client->ending, .text = client->ending_text});
    transmit(client, WIRE_CONTROL, buffer_slice(&host->packet));
    host->def.packets.close(host->def.packets.context, client->peer, (uint32_t)client->ending);
}

void session_close(session *client, bool connected) {
    session_host *host = client->host;
    assert(!connected || session_is_over(client));
    const char *account = client->account;
    if (session_is_over(client)) {
        log_info("%s was disconnected: %s", *account ? account : "a client", client->ending_text);
    } else if (client->joined) {
        log_info("%s left", account);
    }
    if (client->sight) {
        stream_remove_viewer(host->sights, client->sight);
    }
    if (client->who) {
        player_leave(client->who);
    }
    if (*account && id_map_get(&host->by_account, id_player(account)) == client) {
        id_map_remove(&host->by_account, id_player(account));
    }
    if (connected) {
        refuse(client);
    }
    free(client->ending_text);
    free(client);
}
