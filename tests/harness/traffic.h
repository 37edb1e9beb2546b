/* Watches and speaks the wire itself, where the client library would hide what happens or refuse to do it. */
#ifndef TRAFFIC_H
#define TRAFFIC_H

#include "harness.h"

/* What the server has sent down one line. */
typedef struct {
    size_t count[WIRE_TYPES_END], bytes[WIRE_TYPES_END]; /* By type. */
    size_t reliable_count;
    ARRAY(terrane_tile) grounds; /* In order. */
    terrane_reason refusal;
    problem refusal_text;
    uint16_t last_slot; /* In the last object message about a mover. */
} traffic;

void traffic_watch(traffic *seen, fake_line *line); /* From now on, and from zero. */
void traffic_stop(traffic *seen, fake_line *line);

/* A connection with no client library behind it. */
typedef struct {
    fake_line *line;
    client_link link;
    traffic seen;
    bool connected, closed;
    uint32_t close_code;
} raw_client;

void raw_connect(harness *rig, raw_client *raw);
void raw_login(harness *rig, raw_client *raw, const char *account, uint32_t instance); /* Connects and says hello. */
void raw_send_hello(raw_client *raw, const wire_hello *hello);
void raw_send_act(raw_client *raw, uint32_t request, const char *name);
raw_client *raw_receive(raw_client *raw); /* Takes and so acknowledges what has arrived. Returns `raw`. */
void raw_free(raw_client *raw);

#endif
