/* The server that a command runs against: one that the user named, or a terrane-server of its own. */
#ifndef TARGET_H
#define TARGET_H

#include "access/key_file.h"
#include "access/token.h"
#include "admin_link.h"
#include "scratch.h"
#include "terrane/client.h"

typedef struct {
    const char *address, *admin_path; /* Of a running server. Without them, one is started. */
    const char *world;                /* For a server of its own. NULL for the built-in world. */
    const char *key_file;             /* With which players issue their own tokens. NULL for guests. */
    bool time_stands_still;           /* For a server of its own, as are the next two. */
    bool all_movers;
    bool makes_key;         /* If none is given, so that its players log in by token. */
    bool admin_is_optional; /* For a running server. Without a path, its admin link stays closed. */
} target_def;

typedef struct {
    target_def def;
    char address[256]; /* Where players connect. A restart may change it. */
    key_ring keys;
    char made_key_file[sizeof(scratch) + 16];
    admin_link admin;
    scratch folder;
    pid_t process; /* 0 unless a server of its own is running. */
} target;

/* The row of every command's option table that sets `key_file`. */
#define TARGET_KEY_OPTION(def)                                                                                         \
    { "token-key-file", "FILE", "Log in by tokens made with this key, not as guests.", .text = &(def).key_file }

const char *target_def_mistake(const target_def *def); /* What is wrong with these options together, or NULL. */

/* Returns once the server answers. A server of its own dies with this process, and its folder is removed. */
bool target_open(target *server, const target_def *def, failure *why);

/* Sets the address, and the account or a new token for it, which is kept in `storage`. */
void target_address_client(const target *server, const char *account, token_text *storage, terrane_client_def *def);

bool target_is_own(const target *server);
bool target_crash_and_restart(target *server, failure *why); /* SIGKILL, then a start on the same data. Own only. */

/* After target_open, even a failed one. False, after copying its log to stderr, if its own server had crashed or did
 * not stop cleanly. */
bool target_close(target *server, failure *why);

#endif
