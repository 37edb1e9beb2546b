/* The packets between one client and a server, as a text file: a line each of step, sender, channel and hex digits. */
#ifndef CONVERSATION_H
#define CONVERSATION_H

#include "support/memory.h"
#include "wire/message.h"

typedef struct {
    int step; /* Of the harness. */
    bool from_client;
    wire_channel channel;
    buffer packet;
} utterance;

typedef ARRAY(utterance) conversation;

void conversation_add(conversation *talk, int step, bool from_client, wire_channel channel, slice packet);
void conversation_write(const conversation *talk, const char *path);
conversation conversation_read(const char *path);
void conversation_free(conversation *talk);

#endif
