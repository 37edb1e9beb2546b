#include "visit.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "process.h"

#define PATIENCE_S 60 /* While no more of the view arrives. */
#define WAIT_MS 5

static bool is_playing(const terrane_client *client) {
    return terrane_client_state(client) == TERRANE_PLAYING;
}

static bool view_is_full(const terrane_client *client) {
    return terrane_client_missing_tiles(client) == 0;
}

static bool await(terrane_client *client, const char *address, bool (*done)(const terrane_client *), failure *why) {
    size_t fewest_missing = SIZE_MAX;
    for (int64_t progress_us = terrane_now_us(); terrane_now_us() - progress_us < PATIENCE_S * US_PER_S;) {
        terrane_client_update(client, terrane_now_us());
        if (terrane_client_state(client) == TERRANE_CLOSED) {
            return fail_with(why, "no connection to %s: %s", address, terrane_client_reason_text(client));
        }
        if (done(client)) {
            return true;
        }
        const size_t missing = terrane_client_missing_tiles(client);
        if (missing < fewest_missing) {
            fewest_missing = missing;
            progress_us = terrane_now_us();
        }
        terrane_client_wait(client, WAIT_MS);
    }
    return fail_with(why, "gave up after %d s in which no more of the view arrived", PATIENCE_S);
}

static terrane_client *join(const target *server, const char *account, bool (*done)(const terrane_client *),
                            failure *why) {
    terrane_client_def def = terrane_client_def_default();
    token_text issued;
    target_address_client(server, account, &issued, &def);
    def.reconnect_ms = 0;
    terrane_client *client = NULL;
    const terrane_status status = terrane_client_create(&def, &client);
    if (status != TERRANE_OK) {
        fail_with(why, "cannot connect to '%s' as HOST:PORT: %s", def.address, terrane_status_text(status));
        return NULL;
    }
    if (!await(client, server->address, done, why)) {
        terrane_client_destroy(client);
        return NULL;
    }
    return client;
}

/* The first login only makes the account. The second holds no tile from the spawn point, as a teleported one may. */
terrane_client *visit_place(target *server, double x_m, double z_m, failure *why) {
    char account[TERRANE_MAX_ACCOUNT_BYTES];
    snprintf(account, sizeof account, "viewer-%" PRIx64 "-%d", (uint64_t)time(NULL), (int)getpid());
    terrane_client *first = join(server, account, is_playing, why);
    if (first == NULL) {
        return NULL;
    }
    terrane_client_destroy(first);
    json_decref(admin_link_ask(&server->admin, why, "teleport %s %.6f ground %.6f", account, x_m, z_m));
    return has_failed(why) ? NULL : join(server, account, view_is_full, why);
}
