#include "net.h"

#include <assert.h>

#include "session.h"

#define MAX_EVENTS_PER_RECEIVE 32768 /* So that a flood cannot keep the loop from its tick. */
#define STOPPING_TEXT "the server is stopping"

struct net {
    session_host host;
    ARRAY(session *) by_peer; /* NULL where there is none. */
    bool stopping;
};

net *net_create(const net_def *def) {
    assert(def->max_players <= NET_MAX_PLAYERS);
    net *sessions = memory_zeroed(1, sizeof(*sessions));
    sessions->host.def = *def;
    sessions->host.door.host = def->system;
    if (def->keys) {
        sessions->host.door.ring = *def->keys;
    }
    sessions->host.sights =
        stream_create(&(stream_def){.w = def->w, .storage = def->storage, .all_movers = def->all_movers});
    return sessions;
}

void net_set_keys(net *sessions, const key_ring *keys) {
    assert(sessions->host.door.ring.count > 0 && keys->count > 0);
    sessions->host.door.ring = *keys;
    for (size_t peer = 0; peer < sessions->by_peer.count; peer++) {
        if (sessions->by_peer.items[peer]) {
            session_renew_ticket(sessions->by_peer.items[peer]);
        }
    }
}

void net_set_fallbacks(net *sessions, const wire_fallbacks *fallbacks) {
    sessions->host.fallbacks.size = 0;
    wire_encode_fallbacks(&sessions->host.fallbacks, fallbacks);
    for (size_t peer = 0; peer < sessions->by_peer.count; peer++) {
        if (sessions->by_peer.items[peer]) {
            session_send_fallbacks(sessions->by_peer.items[peer]);
        }
    }
}

static void close_peer(net *sessions, size_t peer, bool connected) {
    session_close(sessions->by_peer.items[peer], connected);
    sessions->by_peer.items[peer] = NULL;
}

static void close_if_over(net *sessions, size_t peer) {
    const session *client = sessions->by_peer.items[peer];
    if (client && session_is_over(client)) {
        close_peer(sessions, peer, true);
    }
}

static void flush(net *sessions) {
    sessions->host.def.packets.flush(sessions->host.def.packets.context);
}

void net_stop(net *sessions) {
    sessions->stopping = true;
    for (size_t peer = 0; peer < sessions->by_peer.count; peer++) {
        if (sessions->by_peer.items[peer]) {
            session_end(sessions->by_peer.items[peer], TERRANE_REASON_STOPPING, STOPPING_TEXT);
            close_peer(sessions, peer, true);
        }
    }
    flush(sessions);
}

bool net_is_stopped(const net *sessions) {
    return sessions->stopping && stream_is_idle(sessions->host.sights);
}

net_stats net_get_stats(const net *sessions) {
    return sessions->host.counted;
}

stream *net_stream(const net *sessions) {
    return sessions->host.sights;
}

void net_destroy(net *sessions) {
    if (!sessions) {
        return;
    }
    net_stop(sessions);
    stream_destroy(sessions->host.sights);
    id_map_free(&sessions->host.by_account);
    unpacker_free(&sessions->host.reader);
    buffer_free(&sessions->host.fallbacks);
    buffer_free(&sessions->host.packet);
    buffer_free(&sessions->host.sealed);
    buffer_free(&sessions->host.opened);
    array_free(&sessions->by_peer);
    free(sessions);
}

static void open_peer(net *sessions, transport_peer peer) {
    assert(peer < TRANSPORT_MAX_PEERS);
    while (sessions->by_peer.count <= peer) {
        array_push(&sessions->by_peer, NULL);
    }
    assert(!sessions->by_peer.items[peer]);
    session *client = sessions->by_peer.items[peer] = session_open(&sessions->host, peer);
    if (sessions->stopping) {
        session_end(client, TERRANE_REASON_STOPPING, STOPPING_TEXT);
    }
}

void net_receive(net *sessions) {
    const transport *packets = &sessions->host.def.packets;
    transport_event event;
    for (int i = 0; i < MAX_EVENTS_PER_RECEIVE && packets->receive(packets->context, &event); i++) {
        switch (event.type) {
        case TRANSPORT_CONNECTED:
            open_peer(sessions, event.peer);
            break;
        case TRANSPORT_PACKET:
            session_receive(sessions->by_peer.items[event.peer], event.channel, event.data);
            break;
        case TRANSPORT_CROWDED:
            open_peer(sessions, event.peer);
            session_end(sessions->by_peer.items[event.peer], TERRANE_REASON_FULL,
                        "there are too many connections from this address");
            break;
        case TRANSPORT_FRAGMENT:
            session_end(sessions->by_peer.items[event.peer], TERRANE_REASON_MALFORMED,
                        "a message too large for one datagram");
            break;
        case TRANSPORT_FLOOD:
            session_end(sessions->by_peer.items[event.peer], TERRANE_REASON_FLOODING,
                        "the client sends too many packets");
            break;
        case TRANSPORT_CLOSED:
            close_peer(sessions, event.peer, false);
            break;
        }
        close_if_over(sessions, event.peer);
    }
}

void net_send_tick(net *sessions) {
    /* First, because the stream must not follow a player whom the world has let go. */
    for (size_t peer = 0; peer < sessions->by_peer.count; peer++) {
        close_if_over(sessions, peer);
    }
    stream_send_tick(sessions->host.sights);
    for (size_t peer = 0; peer < sessions->by_peer.count; peer++) {
        if (sessions->by_peer.items[peer]) {
            session_finish_tick(sessions->by_peer.items[peer]);
        }
    }
    flush(sessions);
}
