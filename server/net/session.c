#include "session.h"

#include <assert.h>
#include <string.h>

#include "access/cipher.h"
#include "log.h"

static_assert(WIRE_VIEW_TIME_ONE == TICK_TIME_ONE, "view times are passed on as they come");

#define TICKET_SPREAD_TICKS TERRANE_TICK_HZ /* So that a change of keys does not cost one tick all the new tickets. */

/* How long a session waits to learn where its player should be, and then for its client to go there. */
#define LOGIN_ROUTING_TICKS (3 * TERRANE_TICK_HZ / 2)
#define MOVED_ROUTING_TICKS (10 * TERRANE_TICK_HZ)
#define REDIRECTED_TICKS (5 * TERRANE_TICK_HZ)

typedef enum {
    STAGE_HELLO,   /* Awaited, as is the next. */
    STAGE_PROOF,   /* Guests skip it. */
    STAGE_RECORD,  /* What is stored about the account is being read. */
    STAGE_JOINING, /* It was let in. */
    STAGE_JOINED,
    STAGE_PLAYING, /* It has been sent the welcome. */
} session_stage;

struct session {
    session_host *host;
    transport_peer peer;
    session_stage stage;
    cipher *keys;  /* From the challenge on. A guest has none. */
    bool is_deaf;  /* It could not read a refusal. */
    player *who;   /* From when it is let in until the world or the client ends the login. */
    viewer *sight; /* From when it is let in. */
    uint32_t silent_ticks, packet_allowance, ticks_to_ticket;
    uint64_t reliable_bytes; /* Sent so far, as sealed. */
    buffer bundle;           /* Control messages that wait to share one packet. */
    terrane_reason ending;
    char *ending_text;
    uint32_t routing_ticks; /* Left of that wait, or 0. */
    bool reads_record, is_redirected;

    wire_hello hello; /* From here on it is seldom read. */
    token_claim claim;
};

session *session_open(session_host *host, transport_peer peer) {
    session *client = memory_zeroed(1, sizeof(*client));
    *client = (session){.host = host, .peer = peer, .packet_allowance = NET_PACKET_BURST};
    return client;
}

void session_end(session *client, terrane_reason reason, const char *text) {
    assert(reason != TERRANE_REASON_NONE && reason < NET_REASONS);
    if (!session_is_over(client)) {
        client->host->counted.refusals[reason]++;
        client->ending = reason;
        client->ending_text = memory_copy_text(text);
    }
}

bool session_is_over(const session *client) {
    return client->ending != TERRANE_REASON_NONE;
}

/* Sending */

static void transmit(session *client, wire_channel channel, slice packet) {
    session_host *host = client->host;
    if (client->keys) {
        if (!cipher_seal(client->keys, channel, packet, &host->sealed)) {
            session_end(client, TERRANE_REASON_SLOW, "this connection's keys are used up");
            return;
        }
        packet = buffer_slice(&host->sealed);
    }
    client->reliable_bytes += channel == WIRE_MOVEMENT ? 0 : packet.size;
    host->counted.sent_bytes += packet.size;
    host->def.packets.send(host->def.packets.context, client->peer, (uint8_t)channel, packet);
}

static size_t bytes_in_transport(const session *client) {
    const transport *packets = &client->host->def.packets;
    return packets->unacknowledged(packets->context, client->peer, WIRE_CONTROL) +
           packets->unacknowledged(packets->context, client->peer, WIRE_TERRAIN);
}

static size_t unacknowledged(void *context) {
    const session *client = context;
    return bytes_in_transport(client) + client->bundle.size;
}

static uint64_t acknowledged(void *context) {
    const session *client = context;
    return client->reliable_bytes - bytes_in_transport(client);
}

static uint32_t round_trip_ms(void *context) {
    const session *client = context;
    const transport *packets = &client->host->def.packets;
    return packets->round_trip_ms(packets->context, client->peer);
}

static void send_bounded(session *client, wire_channel channel, slice packet) {
    if (channel != WIRE_MOVEMENT && bytes_in_transport(client) + packet.size > NET_MAX_QUEUED_BYTES) {
        session_end(client, TERRANE_REASON_SLOW, "too much is waiting for this client to acknowledge it");
    }
    if (!session_is_over(client)) {
        transmit(client, channel, packet);
    }
}

static void send_bundle(session *client) {
    if (client->bundle.size > 0) {
        send_bounded(client, WIRE_CONTROL, buffer_slice(&client->bundle));
        client->bundle.size = 0;
    }
}

/* A packet costs far more than a short message: its seal, its header, its acknowledgement and three allocations. */
static void send_message(void *context, wire_channel channel, slice message) {
    session *client = context;
    if (channel == WIRE_CONTROL && client->bundle.size + message.size > WIRE_MAX_BUNDLE_BYTES) {
        send_bundle(client);
    }
    if (channel == WIRE_CONTROL && message.size <= WIRE_MAX_BUNDLE_BYTES) {
        buffer_append(&client->bundle, message.data, message.size);
    } else {
        send_bounded(client, channel, message);
    }
}

/* While its packets are still in the processor's cache. */
static void flush(void *context) {
    session *client = context;
    send_bundle(client);
    client->host->def.packets.flush_peer(client->host->def.packets.context, client->peer);
}

static void prefetch(void *context, int depth) {
    const session *client = context;
    if (depth == 0) {
        memory_prefetch(client, offsetof(session, hello));
        return;
    }
    client->host->def.packets.prefetch(client->host->def.packets.context, client->peer, depth - 1);
    if (client->keys) {
        cipher_prefetch(client->keys, depth - 1);
    }
}

static void send_ticket(session *client) {
    session_host *host = client->host;
    const token ticket = gate_issue_ticket(&host->door, &client->claim);
    host->packet.size = 0;
    wire_encode_ticket(&host->packet, &ticket);
    send_message(client, WIRE_CONTROL, buffer_slice(&host->packet));
    send_bundle(client);
    client->ticks_to_ticket = GATE_TICKET_RENEWAL_TICKS;
}

void session_renew_ticket(session *client) {
    if (client->ticks_to_ticket > 0) {
        client->ticks_to_ticket = 1 + client->peer % TICKET_SPREAD_TICKS;
    }
}

void session_send_fallbacks(session *client) {
    if (client->stage >= STAGE_JOINED && client->host->fallbacks.size > 0) {
        send_message(client, WIRE_CONTROL, buffer_slice(&client->host->fallbacks));
    }
}

/* What the world says */

/* The join is durable, and so is the use of the token. The ticket goes first, so that whoever plays has one. */
static void joined(void *context, bool resumed) {
    session *client = context;
    client->stage = STAGE_JOINED;
    client->host->counted.logins++;
    if (client->keys) {
        send_ticket(client);
    }
    session_send_fallbacks(client);
    stream_start_viewer(client->sight, client->who, resumed);
    log_info("%s joined", client->claim.account);
}

/* It follows the tick that committed the action, and so the messages that show its effect. */
static void replied(void *context, uint32_t request, bool ok, terrane_value result) {
    session *client = context;
    client->host->counted.actions_done += ok;
    client->host->counted.actions_refused += !ok;
    buffer *packet = &client->host->packet;
    packet->size = 0;
    wire_encode_reply(packet, &(wire_reply){.request = request, .ok = ok, .result = result});
    send_message(client, WIRE_CONTROL, buffer_slice(packet));
    flush(client);
}

static void ended(void *context, player_ending ending, const char *reason) {
    static const terrane_reason reasons[] = {
        [PLAYER_REFUSED] = TERRANE_REASON_ERROR,
        [PLAYER_REPLACED] = TERRANE_REASON_REPLACED,
        [PLAYER_KICKED] = TERRANE_REASON_KICKED,
        [PLAYER_BANNED] = TERRANE_REASON_BANNED,
    };
    session *client = context;
    client->who = NULL;
    if (ending == PLAYER_MOVED) {
        stream_detach_viewer(client->host->sights, client->sight);
        client->routing_ticks = MOVED_ROUTING_TICKS;
        return;
    }
    const router routes = client->host->def.routes;
    const bool may_pass = ending == PLAYER_REFUSED && routes.is_degraded && routes.is_degraded(routes.context);
    session_end(client, may_pass ? TERRANE_REASON_UNAVAILABLE : reasons[ending], reason);
}

/* Logging in */

static void let_in(session *client) {
    session_host *host = client->host;
    viewer_def def = {.player_id = id_player(client->claim.account),
                      .without_terrain = client->hello.without_terrain,
                      .caches = client->hello.caches,
                      .out = {.context = client,
                              .send = send_message,
                              .flush = flush,
                              .prefetch = prefetch,
                              .unacknowledged = unacknowledged,
                              .acknowledged = acknowledged,
                              .round_trip_ms = round_trip_ms}};
    memcpy(def.radius_m, client->hello.radius_m, sizeof(def.radius_m));
    client->stage = STAGE_JOINING;
    client->sight = stream_add_viewer(host->sights, &def);
    id_map_put(&host->by_account, def.player_id, client);
    const player_listener listener = {.context = client, .joined = joined, .replied = replied, .ended = ended};
    if (client->claim.type != TOKEN_LOGIN) {
        client->who = player_resume(host->def.w, client->claim.account, client->hello.instance, listener);
    }
    if (client->who) {
        joined(client, true);
    } else {
        client->who = player_join(host->def.w, client->claim.account, client->hello.instance, listener);
    }
}

/* Whether the account is to play here. If that is not known yet, the next tick asks again. */
static bool plays_here(session *client, const access_record *record) {
    session_host *host = client->host;
    const char *address = NULL;
    const route_verdict verdict =
        host->def.routes.find(host->def.routes.context, client->claim.account, record->zone, &address);
    if (verdict == ROUTE_HERE && client->stage == STAGE_RECORD) {
        client->routing_ticks = 0;
        return true;
    }
    if (verdict == ROUTE_ELSEWHERE) {
        host->packet.size = 0;
        wire_encode_redirect(&host->packet, address);
        send_message(client, WIRE_CONTROL, buffer_slice(&host->packet));
        flush(client);
        client->is_redirected = true;
        client->routing_ticks = REDIRECTED_TICKS;
    } else if (client->routing_ticks == 0) {
        client->routing_ticks = LOGIN_ROUTING_TICKS;
    }
    return false;
}

/* A token is used up, and an earlier login replaced, only when nothing here stands in the way. */
static void take_record(void *context, access_entry *entry) {
    session *client = context;
    session_host *host = client->host;
    client->reads_record = false;
    if (host->def.routes.find && (!entry || access_get(entry)->damaged)) {
        session_end(client, TERRANE_REASON_ERROR, "the record of this account's logins cannot be read");
        return;
    }
    if (host->def.routes.find && (session_is_over(client) || !plays_here(client, access_get(entry)))) {
        return;
    }
    problem why;
    const terrane_reason refusal = gate_judge(host->def.w, entry, &client->claim, &why);
    if (refusal != TERRANE_REASON_NONE) {
        session_end(client, refusal, why.text);
    } else if (host->by_account.count >= host->def.max_players &&
               !id_map_get(&host->by_account, id_player(client->claim.account))) {
        problem_set(&why, "the server is full: its limit of players is %u", host->def.max_players);
        session_end(client, TERRANE_REASON_FULL, why.text);
    } else if (!session_is_over(client)) {
        gate_admit(&host->door, entry, &client->claim);
        let_in(client);
    }
}

static void read_record(session *client) {
    client->stage = client->stage < STAGE_RECORD ? STAGE_RECORD : client->stage;
    client->reads_record = true;
    access_visit(client->host->def.w, client->claim.account, take_record, client);
}

static void challenge(session *client, slice hello) {
    session_host *host = client->host;
    uint8_t nonce[WIRE_NONCE_BYTES];
    gate_random(&host->door, nonce, sizeof(nonce));
    host->packet.size = 0;
    wire_encode_challenge(&host->packet, nonce);
    transmit(client, WIRE_CONTROL, buffer_slice(&host->packet));
    client->keys = cipher_create(CIPHER_SERVER, client->claim.secret, nonce, hello);
    client->stage = STAGE_PROOF;
}

static void take_hello(session *client, const wire_hello *hello, slice packet) {
    problem why;
    const terrane_reason refusal = gate_read_hello(&client->host->door, hello, &client->claim, &why);
    if (refusal != TERRANE_REASON_NONE) {
        session_end(client, refusal, why.text);
        return;
    }
    client->hello = *hello;
    if (hello->voucher.size > 0) {
        challenge(client, packet);
    } else {
        read_record(client);
    }
}

/* What the client says */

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
    if (player_asks_too_much(client->who)) {
        session_end(client, TERRANE_REASON_FLOODING, "the client's actions take too much of the server's time");
    } else if (!player_act(client->who, act->request, &action)) {
        session_end(client, TERRANE_REASON_FLOODING, "too many actions are waiting for their replies");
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
        return client->stage == STAGE_HELLO ? NULL : "a second hello";
    }
    if (type == WIRE_PROOF) {
        return client->stage == STAGE_PROOF ? NULL : "a proof that was not asked for";
    }
    return client->stage == STAGE_PLAYING ? NULL : "a move or an action came before the login was complete";
}

/* Movement may be lost or repeated anyway. Any other false packet has taken the place of a true one. */
static bool open_packet(session *client, uint8_t channel, slice *packet) {
    if (cipher_open(client->keys, (wire_channel)channel, *packet, &client->host->opened)) {
        *packet = buffer_slice(&client->host->opened);
        return true;
    }
    if (client->stage == STAGE_PROOF) {
        client->is_deaf = true;
        session_end(client, TERRANE_REASON_TOKEN, "the client does not hold its token's secret");
    } else if (channel != WIRE_MOVEMENT) {
        session_end(client, TERRANE_REASON_TAMPERED, "a message was changed on its way to the server");
    }
    return false;
}

void session_receive(session *client, uint8_t channel, slice packet) {
    client->host->counted.received_bytes += packet.size;
    if (session_is_over(client)) {
        return;
    }
    if (client->packet_allowance == 0) {
        session_end(client, TERRANE_REASON_FLOODING, "the client sends too many packets");
        return;
    }
    client->packet_allowance--;
    if (client->keys && !open_packet(client, channel, &packet)) {
        return;
    }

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
        take_hello(client, &message.as.hello, packet);
    } else if (message.type == WIRE_PROOF) {
        read_record(client);
    } else if (message.type == WIRE_WANT) {
        take_want(client, &message.as.want);
    } else if (client->who && message.type == WIRE_MOVE) {
        take_move(client, &message.as.move);
    } else if (client->who) {
        take_act(client, &message.as.act);
    }
    wire_client_message_free(&message);
}

void session_finish_tick(session *client) {
    send_bundle(client);
    if (client->stage == STAGE_JOINED) {
        client->stage = STAGE_PLAYING;
    }
    if (client->ticks_to_ticket > 0 && --client->ticks_to_ticket == 0) {
        send_ticket(client);
    }
    client->packet_allowance += NET_PACKETS_PER_TICK;
    if (client->packet_allowance > NET_PACKET_BURST) {
        client->packet_allowance = NET_PACKET_BURST;
    }
    if (client->routing_ticks > 0 && --client->routing_ticks == 0) {
        session_end(client, TERRANE_REASON_UNAVAILABLE, "the server of this player's zone cannot take it just now");
    } else if (client->routing_ticks > 0 && !client->is_redirected && !client->reads_record) {
        read_record(client);
    }
    if (client->stage < STAGE_RECORD && ++client->silent_ticks >= NET_HELLO_TICKS) {
        session_end(client, TERRANE_REASON_SLOW, client->keys ? "no proof came in time" : "no hello came in time");
    }
}

static void refuse(session *client) {
    session_host *host = client->host;
    host->packet.size = 0;
    wire_encode_refuse(&host->packet, &(wire_refuse){.reason = client->ending, .text = client->ending_text});
    if (!client->is_deaf) {
        transmit(client, WIRE_CONTROL, buffer_slice(&host->packet));
    }
    host->def.packets.close(host->def.packets.context, client->peer, (uint32_t)client->ending);
}

void session_close(session *client, bool connected) {
    session_host *host = client->host;
    assert(!connected || session_is_over(client));
    const char *account = client->claim.account;
    if (session_is_over(client)) {
        log_info("%s was disconnected: %s", client->stage >= STAGE_RECORD ? account : "a client", client->ending_text);
    } else if (client->stage >= STAGE_JOINED) {
        log_info("%s %s", account, client->is_redirected ? "moved to another zone" : "left");
    }
    if (client->reads_record) {
        access_cancel(host->def.w, account, client);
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
    cipher_destroy(client->keys);
    buffer_free(&client->bundle);
    free(client->ending_text);
    free(client);
}
