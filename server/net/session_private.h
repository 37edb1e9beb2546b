/* What the three files of a session share. */
#ifndef SESSION_PRIVATE_H
#define SESSION_PRIVATE_H

#include "access/cipher.h"
#include "session.h"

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

/* session_send.c. A `context` is the session. */
void session_transmit(session *client, wire_channel channel, slice packet); /* At once, and past any bound. */
void session_send(void *context, wire_channel channel, slice message);      /* It may wait in the bundle. */
void session_send_bundle(session *client);
void session_flush(void *context);
void session_send_reply(void *context, uint32_t request, bool ok, terrane_value result);
outlet session_outlet(session *client);

/* session_login.c */
void session_take_hello(session *client, const wire_hello *hello, slice packet);
void session_read_record(session *client); /* And then lets it in, sends it on, or refuses it. */
void session_send_ticket(session *client);

#endif
