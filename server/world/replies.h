/* A player's last replies, stored with the player so that a repeated request has no second effect. */
#ifndef REPLIES_H
#define REPLIES_H

#include "player.h"
#include "wire/pack.h"

typedef struct {
    uint32_t request;
    bool ok;
    terrane_value result;
} stored_reply;

/* All zero is empty. */
typedef struct {
    uint32_t instance;        /* Of the client whose requests these are. */
    ARRAY(stored_reply) last; /* Oldest first. */
} reply_log;

void replies_add(reply_log *log, uint32_t request, bool ok, terrane_value result); /* Copies, and forgets the oldest. */
const stored_reply *replies_find(const reply_log *log, uint32_t request);
uint32_t replies_last_request(const reply_log *log);
void replies_clear(reply_log *log);

void replies_pack(const reply_log *log, buffer *out);
bool replies_unpack(const msgpack_object *item, reply_log *log);

#endif
