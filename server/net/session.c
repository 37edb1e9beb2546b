/* A session's life, and what its client says. */
#include "session_private.h"

#include <assert.h>

#include "log.h"

static_assert(WIRE_VIEW_TIME_ONE == TICK_TIME_ONE, "view times are passed on as they come");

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
        session_take_hello(client, &message.as.hello, packet);
    } else if (message.type == WIRE_PROOF) {
        session_read_record(client);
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
    session_send_bundle(client);
    if (client->stage == STAGE_JOINED) {
        client->stage = STAGE_PLAYING;
    }
    if (client->ticks_to_ticket > 0 && --client->ticks_to_ticket == 0) {
        session_send_ticket(client);
    }
    client->packet_allowance += NET_PACKETS_PER_TICK;
    if (client->packet_allowance > NET_PACKET_BURST) {
        client->packet_allowance = NET_PACKET_BURST;
    }
    if (client->routing_ticks > 0 && --client->routing_ticks == 0) {
        session_end(client, TERRANE_REASON_UNAVAILABLE, "the server of this player's zone cannot take it just now");
    } else if (client->routing_ticks > 0 && !client->is_redirected && !client->reads_record) {
        session_read_record(client);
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
        session_transmit(client, WIRE_CONTROL, buffer_slice(&host->packet));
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
