/* When to connect, when silence means loss, and when to try again or give up. */
#ifndef CLIENT_CONNECTION_H
#define CLIENT_CONNECTION_H

#include "client/link.h"

typedef enum {
    CONNECTION_WAITING, /* To dial. */
    CONNECTION_DIALLING,
    CONNECTION_OPEN,
    CONNECTION_OVER,
} connection_phase;

typedef struct {
    client_link network;
    connection_phase phase;
    int64_t timeout_us, reconnect_us;
    uint32_t jitter; /* Differs between clients, so that those who lost a server together do not return together. */
    bool has_played;
    uint32_t failures; /* Since it last played. */
    int64_t heard_us, dial_us, give_up_us;

    /* In a cluster. */
    bool is_in_cluster;
    wire_fallbacks *fallbacks; /* NULL until a server has named some. */
    wire_address *redirect;    /* Where the next attempt goes, or NULL. */
    uint32_t redirects;        /* Since it last played. */
} connection;

connection connection_make(client_link network, const terrane_client_def *def, uint32_t jitter);
void connection_free(connection *line);

/* The next thing that happened. Silence is reported as LINK_CLOSED with one of the client's own reasons as its code,
 * and every LINK_CLOSED has a code. Call connection_end for it. */
bool connection_poll(connection *line, int64_t now_us, link_event *event_out);

void connection_logged_in(connection *line);
void connection_redirect(connection *line, const wire_address *to, int64_t now_us); /* Hangs up, and dials there. */
void connection_set_fallbacks(connection *line, const wire_fallbacks *fallbacks);
bool connection_end(connection *line, terrane_reason reason, int64_t now_us); /* True if it will try again. */

#endif
