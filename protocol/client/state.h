/* The client as its own files see it. */
#ifndef CLIENT_STATE_H
#define CLIENT_STATE_H

#include "access/cipher.h"
#include "client/connection.h"
#include "client/mirror.h"
#include "client/pace.h"
#include "client/prediction.h"
#include "client/requests.h"
#include "client/tile_cache.h"

/* The steered body as it is drawn: on its way, for one tick, to where it is predicted. */
typedef struct {
    terrane_pose from, to;
    int64_t start_us; /* On the inputs' clock. */
} glide;

typedef enum { LOGIN_NONE, LOGIN_ASKED, LOGIN_WELCOMED } login_stage;

/* The player is moving to another server, and the game plays on. */
typedef struct {
    bool is_under_way;      /* From the redirect to the new server's `self`. Nothing is sent but the login. */
    bool hears_former;      /* The old connection goes on bringing the view, until the new one does. */
    bool is_reading_former; /* The link, the keys and the login are the old connection's for the moment. */
    cipher *other_keys;
    login_stage other_login;
} handover;

struct terrane_client {
    terrane_client_callbacks callbacks;
    wire_hello hello;
    int64_t rebase_radius_units;

    token held;   /* The token, and later the newest ticket. A guest's is empty. */
    cipher *keys; /* Of this connection, from the challenge on. */
    bool keys_are_spent;
    buffer sealed, opened;

    connection line;
    handover moving;
    unpacker reader;
    int64_t now_us; /* Of the latest update. */
    terrane_state state;
    terrane_reason reason;
    char *reason_text; /* The server's, or NULL. */

    /* Of this connection, or of the last one while there is none. */
    login_stage login;
    wire_welcome welcome;
    wire_clock clock;
    uint64_t tick;
    mirror view;
    bool only_counts; /* See probe_stop_mirroring. */
    prediction path;
    int64_t inputs_sent_us;
    pace time;
    glide drawn;

    tile_cache cache;
    wire_want wants; /* Sent when it is full, and at the end of an update. */

    request_list requests;
    bool missed_a_welcome; /* Which may have said that the requests' numbers no longer count. */
    terrane_position origin;
    terrane_stats stats;
    uint64_t updates_with_height;
};

void client_follow_with_origin(terrane_client *client);
void client_start_playing(terrane_client *client);
void client_end_connection(terrane_client *client, terrane_reason reason, const char *text); /* `text` may be NULL. */

/* handshake.c. A message that these return false for has come out of turn. */
void client_send(terrane_client *client, wire_channel channel, slice message);
void handshake_begin(terrane_client *client);
bool handshake_is_awaited(const terrane_client *client); /* What arrives meanwhile can be anybody's. */
bool handshake_answer(terrane_client *client, const uint8_t server_nonce[WIRE_NONCE_BYTES]);
bool handshake_take_ticket(terrane_client *client, const token *ticket);
bool handshake_open(terrane_client *client, wire_channel channel, slice *packet); /* Or has dealt with a false one. */
void handshake_end(terrane_client *client);
void handshake_free(terrane_client *client);

/* handover.c */
void handover_follow(terrane_client *client, const wire_address *to);
void handover_hear_former(terrane_client *client);
void handover_leave_former(terrane_client *client); /* The new server has begun to send the view. */
void handover_finish(terrane_client *client, const wire_self *self);
bool handover_give_up(terrane_client *client); /* A connection has failed. True if that was only the old one. */
void client_repeat_requests(terrane_client *client, bool resumed); /* Or gives them up. */

/* drawing.c */
void client_predict(terrane_client *client, int64_t start_us); /* The drawn body sets out for the result then. */
void client_end_glide(terrane_client *client);
terrane_body client_player_body(const terrane_client *client, terrane_body steered, terrane_attachment seat);
terrane_attachment client_seat(const terrane_client *client);

void client_take_packet(terrane_client *client, wire_channel channel, slice packet);

/* receive_tiles.c */
bool client_take_tile_message(terrane_client *client, wire_server_message *message, slice packet);
void client_send_wants(terrane_client *client);

#endif
