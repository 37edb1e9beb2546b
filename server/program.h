/* The running server: the game, wired to a real disk, port, admin socket and clock. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *world_folder; /* NULL for the built-in world. */
    const char *data_folder, *admin_path;
    char host[INET_ADDRSTRLEN];
    uint16_t port;
    bool is_loopback;
    const char *key_file;                              /* NULL lets guests in. */
    uint32_t max_players, max_per_address, timeout_ms; /* As in enet_transport_def. */
    int64_t step_us;
    bool all_movers;
} program_settings;

int program_run(const program_settings *settings); /* Until a signal stops it. Returns the exit code. */

#endif
