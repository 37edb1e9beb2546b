/* One connection, from its hello to its end. */
#ifndef SESSION_H
#define SESSION_H

#include "net.h"
#include "stream.h"
#include "support/id_map.h"

/* What all sessions share. */
typedef struct {
    net_def def;
    gate door;
    stream *sights;
    id_map by_account; /* The sessions that have been let in and not ended, by player id. */
    net_stats counted;
    buffer fallbacks; /* The message, in a cluster. */
    unpacker reader;
    buffer packet, sealed, opened;
} session_host;

typedef struct session session;

session *session_open(session_host *host, transport_peer peer);
void session_receive(session *client, uint8_t channel, slice packet);
void session_finish_tick(session *client);    /* After the stream has sent the tick's changes. */
void session_renew_ticket(session *client);   /* Within a second. */
void session_send_fallbacks(session *client); /* If it has joined. */

/* Only marks it as over, so the world and the stream may be in the middle of anything. The first reason stands. */
void session_end(session *client, terrane_reason reason, const char *text);
bool session_is_over(const session *client);

/* Leaves the world and frees the session. One that is still `connected` must be over, and is told why. */
void session_close(session *client, bool connected);

#endif
