/* What is stored about who may play: bans, the tokens that an account has used, and the login that may be resumed. */
#ifndef ACCESS_H
#define ACCESS_H

#include "access/token.h"
#include "player.h"
#include "wire/pack.h"

#define ACCESS_MAX_SPENT 32 /* Tokens that one account's record remembers singly. */

typedef struct {
    uint8_t id[TOKEN_ID_BYTES];
    int64_t expires_ms;
} spent_token;

typedef struct {
    bool banned;
    bool damaged; /* What follows could not be read, and is all zero. */
    bool resumable;
    uint8_t login[TOKEN_ID_BYTES]; /* The token whose tickets count, if `resumable`. */
    int64_t spent_until_ms;        /* Every token that expires by then counts as used. */
    spent_token spent[ACCESS_MAX_SPENT];
    size_t spent_count;
    zone_number zone; /* In a cluster, where the account was last known to be. 0 if it has never crossed a border. */
} access_record;

/* The stored forms. */
bool access_unpack_logins(const msgpack_object *root, access_record *record); /* Into one that is all zero. */
void access_put_logins(buffer *batch, slice name, const access_record *record, buffer *scratch);
void access_put_ban(buffer *batch, slice name);

/* An account's record, in memory for the length of a visit. */
typedef struct access_entry access_entry;

/* `entry` is NULL if the disk could not be read. */
typedef void access_visitor(void *context, access_entry *entry);

/* Calls `visit` once, now or when the record has been read. Visits to one account happen in the order of asking, and
 * each sees what those before it changed. */
void access_visit(world *w, const char *name, access_visitor *visit, void *context);
void access_cancel(world *w, const char *name, const void *context); /* Its visit will not happen. */

/* Until the tick ends. NULL if it is not in memory yet, and then it is read. In a cluster, that of a login always is.
 */
access_entry *access_find(world *w, const char *name);

const access_record *access_get(const access_entry *entry);
bool access_is_spent(const access_record *record, const token_claim *claim);

/* Changes. Each is durable before any job that is submitted later is answered. */
void access_spend(access_entry *entry, const token_claim *claim, int64_t wall_ms); /* Earlier tickets lapse. */
void access_set_logins(access_entry *entry, const access_record *record);          /* All of it but the ban. */
void access_set_banned(access_entry *entry, bool banned);

/* Ends the account's login, and makes its tickets lapse. Returns whether it had a login to end. */
bool access_expel(access_entry *entry, player_ending ending, const char *reason);

/* Calls `done` once the changes so far are durable, however long the disk fails. */
void access_confirm(world *w, void (*done)(void *context, const char *refusal), void *context);

#endif
