/* A connection to a server's admin socket: one line of words out, one line of JSON back. */
#ifndef ADMIN_LINK_H
#define ADMIN_LINK_H

#include <jansson.h>

#include "failure.h"
#include "terrane/position.h"
#include "terrane/value.h"

typedef struct {
    int socket; /* -1 when closed. */
    void *context;
    void (*waiting)(void *context); /* If set, called every few milliseconds until a reply is there. */
} admin_link;

bool admin_link_open(admin_link *link, const char *path, failure *why);
void admin_link_close(admin_link *link);

/* The reply, which the caller releases. NULL if the command was refused or the server did not answer. */
__attribute__((format(printf, 3, 4))) json_t *admin_link_ask(admin_link *link, failure *why, const char *format, ...);

/* Fields of a reply, in the protocol's exact units. A field that is missing reads as zero. */
int64_t reply_integer(const json_t *reply, const char *key);
int64_t reply_time_us(const json_t *reply, const char *key);
terrane_id reply_id(const json_t *object);
terrane_position reply_position(const json_t *object, const char *key);

#endif
