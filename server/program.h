/* The running server: the game, wired to a real disk, port, admin socket and clock. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <stdbool.h>
#include <stdint.h>

#include "listen_address.h"
#include "member.h"
#include "world.h"

typedef struct {
    const char *world_folder; /* NULL for the built-in world. */
    const char *data_folder, *admin_path;
    listen_address listen;
    bool serves_http;
    listen_address http;
    const char *http_password_file, *backend_key_file; /* Each may be NULL. */
    const char *key_file;                              /* NULL lets guests in. */
    uint32_t max_players, max_per_address, timeout_ms; /* As in enet_transport_def. */
    int64_t step_us;
    retention journal, events;
    bool all_movers;
    bool accepts_other_world;
    cluster_settings cluster;
} program_settings;

int program_run(const program_settings *settings); /* Until a signal stops it. Returns the exit code. */

#endif
