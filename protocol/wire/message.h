/* Every message of docs/protocol.md, for both ends. Encoders append one whole message. */
#ifndef WIRE_MESSAGE_H
#define WIRE_MESSAGE_H

#include "access/token.h"
#include "terrane/protocol.h"
#include "wire/height_patch.h"
#include "wire/pack.h"

typedef enum {
    WIRE_CONTROL,  /* Reliable: all that is not named below. */
    WIRE_TERRAIN,  /* Reliable and paced: ground, its offers, heights and drop_ground. */
    WIRE_MOVEMENT, /* Unreliable and sequenced: move and snapshot. */
    WIRE_CHANNELS
} wire_channel;

#define WIRE_MTU_BYTES 1172                 /* For ENet: 1,200 with the IP and UDP headers. */
#define WIRE_MAX_CLIENT_BYTES 1100          /* So that a client's message is never fragmented. */
#define WIRE_MAX_SNAPSHOT_BYTES 1100        /* Likewise. */
#define WIRE_MAX_BUNDLE_BYTES 1100          /* Likewise: control messages that share a packet. */
#define WIRE_MAX_SERVER_BYTES (1024 * 1024) /* Only a welcome can come near it. */
#define WIRE_MAX_CHUNK_BYTES (64 * 1024)    /* A cell message's objects, decompressed. */
#define WIRE_MAX_OBJECT_BYTES (32 * 1024)   /* One object, encoded. */
#define WIRE_MAX_TEXT_BYTES 1024            /* A world's or an object's name, or a refusal's text. */
#define WIRE_MAX_PROPS 32                   /* Of one kind. */
#define WIRE_MAX_SLOTS 4096                 /* Movers in one cell. */
#define WIRE_MAX_NEAR_RADIUS_M 768          /* Of level 0, so that a snapshot can name each cell in one byte. */
#define WIRE_MAX_RADIUS_TILES 64            /* Of any level, in its own tiles. */
#define WIRE_MAX_WANTS 64                   /* In one message. */
#define WIRE_MAX_ADDRESS_BYTES 127          /* HOST:PORT. */
#define WIRE_MAX_FALLBACKS 6
#define WIRE_NONCE_BYTES 16                        /* Of each side, at a login by token. */
#define WIRE_VIEW_TIME_ONE 256                     /* One tick of a view time. */
#define WIRE_LAST_REFUSAL 127                      /* Higher reasons are a client's own. */
#define WIRE_SLOT_REST_TICKS (2 * TERRANE_TICK_HZ) /* Before a freed slot is given again. */

typedef enum {
    WIRE_UNKNOWN = 0, /* From a newer server. */
    WIRE_HELLO = 1,
    WIRE_MOVE = 2,
    WIRE_ACT = 3,
    WIRE_WANT = 4,
    WIRE_PROOF = 5,

    WIRE_CHALLENGE = 30,
    WIRE_TICKET = 31,
    WIRE_WELCOME = 32,
    WIRE_REFUSE = 33,
    WIRE_CLOCK = 34,
    WIRE_SELF = 35,
    WIRE_REPLY = 36,
    WIRE_EVENT = 37,
    WIRE_GROUND = 38,
    WIRE_DROP_GROUND = 39,
    WIRE_CELL = 40,
    WIRE_DROP_CELL = 41,
    WIRE_OBJECT = 42,
    WIRE_GONE = 43,
    WIRE_SNAPSHOT = 44,
    WIRE_FAR = 45,
    WIRE_FAR_CHANGE = 46,
    WIRE_DROP_FAR = 47,
    WIRE_HEIGHTS = 48,
    WIRE_OFFER = 49,
    WIRE_REDIRECT = 50,
    WIRE_FALLBACKS = 51,
    WIRE_TYPES_END
} wire_type;

/* The halves of a tile. All objects, near and far, share the control channel, so their hand-over has one order. */
typedef enum { WIRE_PART_GROUND, WIRE_PART_OBJECTS, WIRE_PARTS } wire_part;

typedef struct {
    wire_part part;
    terrane_tile tile; /* A far one for objects: a cell's are live, and never kept. */
} wire_tile_part;

/* From the client */

typedef struct {
    uint32_t version; /* If this is not TERRANE_PROTOCOL_VERSION, the rest is not decoded. */
    /* Any sound text: the server judges it. One that is too long is decoded as empty. */
    char account[TERRANE_MAX_ACCOUNT_BYTES + 1];
    uint32_t instance;
    int32_t radius_m[TERRANE_LEVELS]; /* The most that it wants. 0 for the world's own. */
    bool without_terrain;
    bool caches;           /* It is offered each part of a tile before that is sent. */
    token_voucher voucher; /* Empty for a guest. Otherwise it and the nonce are sent in place of the account. */
    uint8_t nonce[WIRE_NONCE_BYTES];
} wire_hello;

/* Parts that were offered, and that the client does not have. */
typedef struct {
    uint32_t count; /* At least 1. */
    wire_tile_part parts[WIRE_MAX_WANTS];
} wire_want;

typedef struct {
    uint32_t first, count; /* Both at least 1. inputs[i] has the number first + i. */
    terrane_input inputs[TERRANE_MAX_PENDING_INPUTS];
} wire_move;

typedef struct {
    uint32_t request; /* At least 1. */
    char name[TERRANE_MAX_NAME_BYTES + 1];
    terrane_id target; /* 0 for none. */
    bool has_pose;
    terrane_position position; /* Inside the world's edge. */
    terrane_rotation rotation;
    terrane_value arguments;
    int64_t view_time; /* The moment that the player saw of the others, in 256ths of a tick. 0 for the present. */
} wire_act;

void wire_encode_hello(buffer *out, const wire_hello *hello);
void wire_encode_proof(buffer *out); /* It says nothing: that it is sealed shows who holds the secret. */
void wire_encode_move(buffer *out, const wire_move *move);
void wire_encode_act(buffer *out, const wire_act *act);
void wire_encode_want(buffer *out, const wire_want *want);

typedef struct {
    wire_type type;
    union {
        wire_hello hello;
        wire_move move;
        wire_act act;
        wire_want want;
    } as;
} wire_client_message;

/* Strict: false for a wrong size, type, count or range, with static text that says what in `fault_out`. The message
 * does not point into `data`. Free it after success. */
bool wire_decode_client(unpacker *reader, slice data, wire_client_message *message_out, const char **fault_out);
void wire_client_message_free(wire_client_message *message);

/* From the server. A login starts with welcome, clock and self, in that order. */

typedef struct {
    terrane_world world;
    terrane_id player;
    bool resumed;
} wire_welcome;

typedef struct {
    terrane_reason reason; /* Also goes in ENet's disconnect data. */
    const char *text;
} wire_refuse;

typedef struct {
    char text[WIRE_MAX_ADDRESS_BYTES + 1];
} wire_address;

/* Other servers of a cluster, to try in this order once this one is lost. */
typedef struct {
    uint32_t silence_ms; /* After which it should count as lost. */
    uint32_t count;
    wire_address addresses[WIRE_MAX_FALLBACKS];
} wire_fallbacks;

/* Sent at the join, and whenever world time is not what the last one foretold. */
typedef struct {
    uint64_t tick;
    int64_t now_us, step_us;
} wire_clock;

/* Where the server has the player at the end of a tick. */
typedef struct {
    uint64_t tick;
    uint32_t last_input; /* The last that was applied, or 0. */
    uint8_t teleports;   /* Counts, and wraps, each time that something other than an input moves or turns it. */
    terrane_body body;   /* Of the vehicle if there is one, or else the player's. */
    terrane_id vehicle;  /* What its inputs move in its place, or 0. */
    bool passenger;      /* Its inputs move nothing. */
    uint8_t waiting;     /* Inputs that have come too early to be applied. */
} wire_own_state;

/* Sent at the join, when the move def or what is steered changes, and after a teleport. */
typedef struct {
    wire_own_state state;
    terrane_move_def move;
} wire_self;

typedef struct {
    uint32_t request;
    bool ok;
    terrane_value result; /* The reason, as text, unless `ok`. */
} wire_reply;

typedef struct {
    const char *name;
    terrane_value data;
} wire_event;

typedef struct {
    uint32_t number; /* As in the welcome. */
    terrane_value value;
    int64_t since_us; /* For a prop with a rate; otherwise 0. */
} wire_prop;

/* All that one client may see of an object. It replaces whatever the client held under that id, in whichever cell.
 * A client keeps its own player at all times, and any other object only in a cell of which it has had a chunk.
 * It ignores its own player in a chunk. */
typedef struct {
    terrane_id id;
    uint32_t kind; /* Its index in the welcome. */
    terrane_position position;
    terrane_rotation rotation;
    uint16_t scale;
    const char *name; /* Or NULL. */
    /* By rising number: those that differ from the initial value or have a rate, and every restricted one that this
     * client may see. */
    const wire_prop *props;
    uint32_t prop_count;
    bool moving;   /* Snapshots after `tick` give its position under `slot`. */
    uint16_t slot; /* In the cell that holds `position`. */
    uint64_t tick; /* At which `position` holds. */
    terrane_attachment parent;
} wire_object;

void wire_encode_challenge(buffer *out, const uint8_t nonce[WIRE_NONCE_BYTES]);
void wire_encode_ticket(buffer *out, const token *ticket);
void wire_encode_welcome(buffer *out, const wire_welcome *welcome);
void wire_encode_refuse(buffer *out, const wire_refuse *refuse);
void wire_encode_redirect(buffer *out, const char *address);
void wire_encode_fallbacks(buffer *out, const wire_fallbacks *fallbacks);
void wire_encode_clock(buffer *out, const wire_clock *clock);
void wire_encode_self(buffer *out, const wire_self *self);
void wire_encode_reply(buffer *out, const wire_reply *reply);
void wire_encode_event(buffer *out, const wire_event *event);
void wire_encode_ground(buffer *out, const terrane_ground *ground); /* Any thread may call it. */
void wire_encode_drop_ground(buffer *out, terrane_tile tile);
void wire_encode_drop_cell(buffer *out, terrane_column column); /* With all the objects in it. */
void wire_encode_object(buffer *out, const wire_object *thing);
void wire_encode_gone(buffer *out, terrane_id id); /* Destroyed, or moved out of view. */

/* One chunk of a cell's objects. Returns how many it holds: call again with the rest, for a further packet, until none
 * is left. An empty cell takes one call. Objects sorted by id take the least room. */
size_t wire_encode_cell(buffer *out, terrane_column column, const wire_object *objects, size_t count);

/* A far tile's objects and cover as wire/far_codec.h encodes them: whole, or as updates. An update that is empty
 * changes nothing, and a level-1 tile's cover is always empty. When decoded, both point into the data. */
typedef struct {
    terrane_tile tile;
    slice objects, cover;
} wire_far;

/* Stands for the ground or far message that has this version. */
typedef struct {
    wire_tile_part of;
    uint64_t version;
} wire_offer;

uint64_t wire_version(slice message);

void wire_encode_far(buffer *out, const wire_far *far);
void wire_encode_far_change(buffer *out, const wire_far *change);
void wire_encode_drop_far(buffer *out, terrane_tile tile);
void wire_encode_heights(buffer *out, const height_patch *patch);
void wire_encode_offer(buffer *out, const wire_offer *offer);

typedef struct {
    terrane_column column;
    bool last;
    wire_object *objects;
    size_t object_count;
} wire_cell;

typedef struct {
    wire_own_state state;
    slice movers; /* Points into the decoded data. Read it with wire/snapshot.h, which also writes this message. */
} wire_snapshot;

typedef struct {
    wire_type type;
    union {
        uint8_t challenge[WIRE_NONCE_BYTES];
        token ticket;
        wire_welcome welcome;
        wire_refuse refuse;
        wire_address redirect;
        wire_fallbacks *fallbacks;
        wire_clock clock;
        wire_self self;
        wire_reply reply;
        wire_event event;
        terrane_ground *ground;
        terrane_tile drop_ground;
        wire_cell cell;
        terrane_column drop_cell;
        wire_object object;
        terrane_id gone;
        wire_snapshot snapshot;
        wire_far far; /* Or a change. */
        terrane_tile drop_far;
        height_patch heights;
        wire_offer offer;
    } as;
} wire_server_message;

/* Ignores unknown keys and trailing elements, and gives WIRE_UNKNOWN for an unknown type. False if what it does know is
 * malformed. The message owns all that it points to, but for its slices. Free it after success. */
bool wire_decode_server(unpacker *reader, slice data, wire_server_message *message_out);
void wire_server_message_free(wire_server_message *message);
wire_type wire_peek_type(slice data); /* Of a message as this server encodes it, unchecked. Otherwise WIRE_UNKNOWN. */

/* For a part that was taken out of a decoded message, leaving zeroes in its place. */
void wire_welcome_free(wire_welcome *welcome);
void wire_object_free(wire_object *thing);

#endif
