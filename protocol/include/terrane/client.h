/* The client library: connects, mirrors what the player can see, predicts its movement, and sends its actions.
 * It has no thread and no global state. Everything happens inside terrane_client_update.
 * In all its headers, a field named `reserved` is room for later versions: leave it zero. */
#ifndef TERRANE_CLIENT_H
#define TERRANE_CLIENT_H

#include "terrane/mesh.h"
#include "terrane/protocol.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct terrane_client terrane_client; /* Opaque. For one thread at a time. */

typedef enum {
    TERRANE_CONNECTING,   /* For the first time. */
    TERRANE_PLAYING,      /* Logged in. The view fills in from here on. */
    TERRANE_RECONNECTING, /* The mirror stands still, and is emptied once the server answers. */
    TERRANE_CLOSED,       /* For good. */
} terrane_state;

/* The client's own. Like every pointer that the client returns, it is valid until the next update. */
typedef struct {
    terrane_id id;
    const terrane_kind *kind;
    const char *name;          /* A placed object's name, a player's account, or NULL. */
    terrane_position position; /* Exact at rest, and to 1/128 m while another object than the player is moving. */
    terrane_rotation rotation;
    uint16_t scale; /* TERRANE_SCALE_ONE is its natural size. */
    bool moving;
} terrane_object;

typedef enum {
    TERRANE_DONE,    /* And stored. */
    TERRANE_REFUSED, /* Nothing changed. */
    TERRANE_UNKNOWN, /* The connection ended, and the server cannot say any more whether it happened. */
} terrane_outcome;

typedef struct {
    uint32_t request;
    terrane_outcome outcome;
    terrane_value result; /* The reason, as text, unless it was done. */
} terrane_reply;

/* Each may be NULL. They are called only from terrane_client_update, and may call anything but that and
 * terrane_client_destroy. What they are given lasts until they return. */
typedef struct {
    void *context;
    void (*state_changed)(void *context, terrane_state state);
    void (*object_added)(void *context, const terrane_object *object);
    void (*object_changed)(void *context, const terrane_object *object); /* Moved, turned, or a prop was set. */
    void (*object_removed)(void *context, const terrane_object *object); /* Destroyed, or out of view. */
    void (*tile_added)(void *context, terrane_tile tile);                /* It has arrived whole. */
    void (*tile_changed)(void *context, terrane_tile tile);              /* Its ground, its cover or its far objects. */
    void (*tile_removed)(void *context, terrane_tile tile);
    void (*replied)(void *context, const terrane_reply *reply); /* Exactly once for each action. */
    void (*event)(void *context, const char *name, terrane_value data);
    void (*teleported)(void *context); /* The server put the player somewhere: do not smooth the camera. */
    void (*rebased)(void *context, terrane_vector shift); /* The origin moved by this: subtract it from local places. */
    void (*reserved[8])(void);
} terrane_client_callbacks;

typedef struct {
    const char *address;              /* "HOST:PORT". Required; copied. */
    const char *token;                /* From the game's backend, good for one login. Copied. */
    const char *account;              /* A guest's name, in place of a token. Copied. */
    uint32_t timeout_ms;              /* Silence after which the connection counts as lost. Default 10,000. */
    uint32_t reconnect_ms;            /* How long to try to get a lost connection back. Default 60,000; 0 for not. */
    uint32_t rebase_radius_m;         /* How far the player strays before the origin follows. Default 2,000. */
    int32_t radius_m[TERRANE_LEVELS]; /* To see less far than the world allows. Default 0: the world's radius. */
    bool without_terrain;             /* Objects alone: it is sent no ground, and so predicts no step. Default false. */
    size_t cache_bytes;               /* For tiles that then need not be sent again. Default 0: none are kept. */
    terrane_client_callbacks callbacks;
    uint64_t reserved[16];
} terrane_client_def;

terrane_client_def terrane_client_def_default(void); /* Start from this, then set what differs. */

/* Resolves the address, which may block. Connecting starts with the first update. INVALID unless exactly one of
 * `token` and `account` is given, and has the form of one, or if a reserved field is set, as by a program
 * that asks for more than this version has. */
terrane_status terrane_client_create(const terrane_client_def *def, terrane_client **client_out);
void terrane_client_destroy(terrane_client *client); /* Says goodbye to the server. Accepts NULL. */

/* Running */

int64_t terrane_now_us(void); /* A monotonic clock, for programs that have none of their own. */

/* Takes in what has arrived, and calls the callbacks. Call it every frame, with the time on any monotonic clock. */
void terrane_client_update(terrane_client *client, int64_t now_us);

/* Blocks until a packet arrives or the time is up. For programs with no frame loop. */
void terrane_client_wait(terrane_client *client, uint32_t timeout_ms);

terrane_state terrane_client_state(const terrane_client *client);
terrane_reason terrane_client_reason(const terrane_client *client);   /* Why it is reconnecting or closed. */
const char *terrane_client_reason_text(const terrane_client *client); /* In the server's words, if it gave any. */

const terrane_world *terrane_client_world(const terrane_client *client); /* NULL before the first login. */
uint64_t terrane_client_tick(const terrane_client *client);              /* The server's latest that was heard of. */
int64_t terrane_client_world_time_us(const terrane_client *client);      /* At that tick. */

/* The player */

typedef struct {
    terrane_id id;
    terrane_body predicted;    /* After every input so far. */
    terrane_body confirmed;    /* As the server last had it. */
    uint32_t pending_inputs;   /* Those between the two. */
    terrane_id steered;        /* What its inputs move: itself, the vehicle that it drives, or 0 for a passenger. */
    terrane_body steered_body; /* Predicted. A passenger's own. */
    terrane_move_def move;     /* Of that body. */
    uint64_t reserved[4];
} terrane_player;

terrane_player terrane_client_player(const terrane_client *client); /* All zero before the first login. */

/* How often to call terrane_client_move before the next update: mostly 0 or 1, and at most 5. This keeps to the
 * server's pace, so inputs do not pile up. Those that are not sent lapse. */
uint32_t terrane_client_inputs_due(const terrane_client *client);

/* Sends one tick's input and predicts its effect. Half a second after the last, the server moves the body by itself.
 * NOT_READY unless playing; BUSY while TERRANE_MAX_PENDING_INPUTS are pending. */
terrane_status terrane_client_move(terrane_client *client, terrane_input input);

typedef struct {
    const char *name;
    terrane_id target; /* 0 for none. */
    terrane_value arguments;
    terrane_position position; /* Where to put or aim something, if `has_pose`. */
    terrane_rotation rotation;
    bool has_pose;
    uint64_t reserved[4];
} terrane_action;

/* Asks the world's rules to do something, at most once whatever the network does. It carries the moment that
 * terrane_client_pose shows, to which rules can rewind. `request_out` may be NULL.
 * NOT_READY unless playing; BUSY while TERRANE_MAX_PENDING_REQUESTS are unanswered; INVALID for a bad name or value;
 * RANGE if it takes more than 1,100 bytes or lies outside the world. */
terrane_status terrane_client_act(terrane_client *client, const terrane_action *action, uint32_t *request_out);

/* Objects. The player is one of them, at its confirmed position. */

const terrane_object *terrane_client_object(const terrane_client *client, terrane_id id); /* NULL if not in view. */
size_t terrane_client_object_count(const terrane_client *client);

/* In no order, and NULL at the end. Start `cursor` at 0. */
const terrane_object *terrane_client_next_object(const terrane_client *client, size_t *cursor);

/* Never the player itself. `kind` is NULL for any. NULL if there is none in view. */
const terrane_object *terrane_client_nearest(const terrane_client *client, const char *kind, terrane_position to);

/* Its value at the present world time. Nil if `object` is NULL or has no such prop, or this player may not see it. */
terrane_value terrane_client_prop(const terrane_client *client, const terrane_object *object, const char *name);

terrane_attachment terrane_object_parent(const terrane_object *object);

typedef struct {
    terrane_position position;
    terrane_rotation rotation;
} terrane_pose;

/* Where to draw an object at the time of the latest update. The player, and a vehicle that it drives, are between their
 * last two predicted ticks. Other movers are about two ticks in the past, and more if they are far away. */
terrane_pose terrane_client_pose(const terrane_client *client, const terrane_object *object);

/* The ground and the still obstacles in view, as the player is predicted among them. For terrane_scene_ray. */
terrane_scene terrane_client_scene(const terrane_client *client);

/* Tiles. These know only of tiles that have arrived whole. */

const terrane_ground *terrane_client_ground(const terrane_client *client, terrane_tile tile); /* Or NULL. */
const terrane_ground *terrane_client_next_ground(const terrane_client *client, size_t *cursor);
terrane_residency terrane_client_residency(const terrane_client *client); /* For terrane_tile_layout. */

/* How many tiles within the radii of the confirmed position have yet to arrive. SIZE_MAX unless playing. */
size_t terrane_client_missing_tiles(const terrane_client *client);

/* What to draw: these tiles, and these objects, show everything once. Ask after each update. */

typedef struct {
    terrane_tile tile;
    terrane_layout layout;
    /* With the layout, all that its meshes depend on. Each grows when its mesh must be made again. */
    uint64_t terrain_revision; /* For terrane_mesh_terrain and terrane_mesh_water. */
    uint64_t objects_revision; /* For terrane_mesh_objects. */
    uint64_t reserved[2];
} terrane_drawn_tile;

/* In no order, and false at the end. Start `cursor` at 0. */
bool terrane_client_next_drawn(const terrane_client *client, size_t *cursor, terrane_drawn_tile *drawn_out);

/* False while a far tile still stands in for the object's cell. */
bool terrane_client_draws(const terrane_client *client, const terrane_object *object);

terrane_lineage terrane_client_lineage(const terrane_client *client, terrane_tile tile); /* Of a tile that is drawn. */

/* A copy, for terrane_far_list_free. Empty at level 0. */
terrane_far_list terrane_client_far_objects(const terrane_client *client, terrane_tile tile);

terrane_skyline terrane_client_skyline(const terrane_client *client); /* For terrane_sky_visibility. */

/* The cache of tiles outlives reconnects. With these two it outlives the program. */

/* Returns the size that it takes, which is at most `cache_bytes` + 1, and writes it if `capacity` is enough. */
size_t terrane_client_save_cache(const terrane_client *client, void *out, size_t capacity);

/* Adds what was saved, on any server. What is stale or damaged is sent again. INVALID if it is not a saved cache. */
terrane_status terrane_client_restore_cache(terrane_client *client, const void *saved, size_t size);

/* The origin: a cell's corner near the player, from which floats are precise enough to draw with. It starts at 0. */

terrane_position terrane_client_origin(const terrane_client *client);
void terrane_client_local(const terrane_client *client, terrane_position position, float metres_out[3]);

/* Counts since the client was created. Bytes are those of messages as sealed, without ENet's and UDP's headers. */
typedef struct {
    uint64_t sent_bytes, received_bytes;
    uint64_t ground_bytes, cell_bytes, far_bytes; /* Parts of received_bytes, changes included. */
    uint64_t cache_hits;                          /* Grounds, and far tiles' objects, that did not have to be sent. */
    uint64_t snapshots, mover_updates, mover_bytes;
    uint64_t corrections; /* Times that the server's position after an input was not the predicted one. */
    uint64_t rebases, reconnects;
    uint64_t handovers; /* To the server of another zone. */
    uint64_t reserved[16];
} terrane_stats;

terrane_stats terrane_client_stats(const terrane_client *client);

#ifdef __cplusplus
}
#endif

#endif
