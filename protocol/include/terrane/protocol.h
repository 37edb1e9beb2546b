/* What a server tells its clients about the world, and why a connection ends. */
#ifndef TERRANE_PROTOCOL_H
#define TERRANE_PROTOCOL_H

#include "terrane/far.h"
#include "terrane/move.h"
#include "terrane/value.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TERRANE_PROTOCOL_VERSION 1
#define TERRANE_MAX_ACCOUNT_BYTES 64
#define TERRANE_MAX_NAME_BYTES 32       /* Of a kind, prop, action or event. */
#define TERRANE_MAX_PENDING_INPUTS 32   /* Sent, and not yet applied by the server. */
#define TERRANE_MAX_PENDING_REQUESTS 32 /* Sent, and not yet answered. */

/* The numbers below 128 are the server's refusals as they travel. A newer server may send others. */
typedef enum {
    TERRANE_REASON_NONE = 0,
    TERRANE_REASON_VERSION = 1,      /* The server speaks another version of the protocol. */
    TERRANE_REASON_FULL = 2,         /* No room for another player. */
    TERRANE_REASON_REPLACED = 3,     /* The account logged in somewhere else. */
    TERRANE_REASON_MALFORMED = 4,    /* The client broke the protocol. */
    TERRANE_REASON_BAD_NAME = 5,     /* The account's name is not allowed. */
    TERRANE_REASON_STOPPING = 6,     /* The server is shutting down. */
    TERRANE_REASON_SLOW = 7,         /* The client did not keep up. */
    TERRANE_REASON_ERROR = 8,        /* The world could not, or would not, let the player in. */
    TERRANE_REASON_TOKEN = 9,        /* The token is missing, wrong, expired or used. */
    TERRANE_REASON_BANNED = 10,      /* The account is banned. */
    TERRANE_REASON_KICKED = 11,      /* An operator ended the login. */
    TERRANE_REASON_FLOODING = 12,    /* The client sent or asked for too much. */
    TERRANE_REASON_TAMPERED = 13,    /* A message was changed, forged or taken out on its way. */
    TERRANE_REASON_UNAVAILABLE = 14, /* No server of the cluster can take the player just now. */

    TERRANE_REASON_UNREACHABLE = 128, /* Nothing answered at the address. */
    TERRANE_REASON_LOST = 129,        /* The server fell silent, or hung up with no reason. */
    TERRANE_REASON_BAD_SERVER = 130,  /* The server broke the protocol. */
} terrane_reason;

const char *terrane_reason_text(terrane_reason reason); /* Static text, never NULL. */

typedef struct {
    const char *name;
    uint32_t number;         /* Names it on the wire: below 32, and rising within its kind. */
    terrane_value_type type; /* An id is an integer, or nil where it names nothing. */
    bool restricted;         /* Only some players see it. For the others it is nil. */
    terrane_value initial;
    terrane_rate rate;
    uint64_t reserved[2];
} terrane_prop;

typedef struct {
    const char *name;
    const terrane_prop *props; /* Without those that only the server sees. */
    uint32_t prop_count, collider_count;
    const terrane_shape_list *colliders;
    const terrane_prop *collider_prop; /* Selects among the lists. One of `props`, or NULL. */
    bool blocks;                       /* Its objects are in the way of bodies, unless they have a parent. */
    terrane_far_shape far_shape;
    uint64_t reserved[4];
} terrane_kind;

/* How an object hangs on another, in that one's frame. */
typedef struct {
    terrane_id id; /* Of the parent, or 0. */
    terrane_int3 offset;
    uint16_t yaw;
} terrane_attachment;

typedef struct {
    const char *name;
    const char *server_version;
    uint64_t content_version;         /* Changes when the base world or its kinds do. */
    int32_t radius_m[TERRANE_LEVELS]; /* As granted to this client. */
    terrane_bounds bounds;
    int64_t sea_level_units;
    int64_t collider_reach_units; /* As in terrane_scene. */
    const terrane_kind *kinds;
    uint32_t kind_count;
} terrane_world;

#ifdef __cplusplus
}
#endif

#endif
