/* What a session sends: bundled, sealed, and bounded by what its client has acknowledged. */
#include "session_private.h"

void session_transmit(session *client, wire_channel channel, slice packet) {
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
        session_transmit(client, channel, packet);
    }
}

void session_send_bundle(session *client) {
    if (client->bundle.size > 0) {
        send_bounded(client, WIRE_CONTROL, buffer_slice(&client->bundle));
        client->bundle.size = 0;
    }
}

/* A packet costs far more than a short message: its seal, its header, its acknowledgement and three allocations. */
void session_send(void *context, wire_channel channel, slice message) {
    session *client = context;
    if (channel == WIRE_CONTROL && client->bundle.size + message.size > WIRE_MAX_BUNDLE_BYTES) {
        session_send_bundle(client);
    }
    if (channel == WIRE_CONTROL && message.size <= WIRE_MAX_BUNDLE_BYTES) {
        buffer_append(&client->bundle, message.data, message.size);
    } else {
        send_bounded(client, channel, message);
    }
}

/* While its packets are still in the processor's cache. */
void session_flush(void *context) {
    session *client = context;
    session_send_bundle(client);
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

outlet session_outlet(session *client) {
    return (outlet){.context = client,
                    .send = session_send,
                    .flush = session_flush,
                    .prefetch = prefetch,
                    .unacknowledged = unacknowledged,
                    .acknowledged = acknowledged,
                    .round_trip_ms = round_trip_ms};
}

/* It follows the tick that committed the action, and so the messages that show its effect. */
void session_send_reply(void *context, uint32_t request, bool ok, terrane_value result) {
    session *client = context;
    client->host->counted.actions_done += ok;
    client->host->counted.actions_refused += !ok;
    buffer *packet = &client->host->packet;
    packet->size = 0;
    wire_encode_reply(packet, &(wire_reply){.request = request, .ok = ok, .result = result});
    session_send(client, WIRE_CONTROL, buffer_slice(packet));
    session_flush(client);
}
