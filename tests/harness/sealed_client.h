/* A connection that logs in by token one step at a time, with no client library behind it, and keeps all that it hears.
 */
#ifndef SEALED_CLIENT_H
#define SEALED_CLIENT_H

#include "access/cipher.h"
#include "harness.h"

typedef struct {
    client_link link;
    token held, ticket;
    buffer hello; /* As it was sent. */
    cipher *keys; /* From the challenge on. */

    bool connected, closed, welcomed;
    uint32_t close_code;
    problem refusal;
    buffer on_the_wire, decrypted; /* Every packet from the server, end to end. */
    ARRAY(terrane_id) objects;     /* Every one that a message has described. */
    int64_t largest_integer;       /* Of any prop. */
} sealed_client;

void sealed_say_hello(harness *rig, sealed_client *who, token held); /* And waits for the challenge, or a refusal. */
void sealed_prove(sealed_client *who);
void sealed_play(harness *rig, sealed_client *who, token held); /* Both, and waits for the welcome, or a refusal. */

sealed_client *sealed_receive(sealed_client *who); /* Returns `who`. */

/* Each returns the packet, and does not send it. */
buffer sealed_proof(sealed_client *who);
buffer sealed_act(sealed_client *who, uint32_t request, const char *name);

void sealed_expect_refusal(harness *rig, sealed_client *who, terrane_reason reason, const char *words); /* And frees. */
void sealed_free(sealed_client *who);

#endif
