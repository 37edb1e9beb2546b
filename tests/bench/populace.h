/* The bots of `terrane-sim load`, played by the benchmark itself against a server_process. */
#ifndef POPULACE_H
#define POPULACE_H

#include "herd.h"
#include "server_process.h"

typedef struct {
    testing_path admin_path, key_path;
    target server;
    herd group;
    failure why;
} populace;

/* The server must require tokens. Returns once all are in place, have their tiles, and are walking. */
void populace_gather(populace *bots, const server_process *server, const char *scenario_name, size_t count);
void populace_step(populace *bots); /* Fails the benchmark if a bot cannot go on. */
void populace_play(populace *bots, int64_t duration_ms);
void populace_free(populace *bots);

#endif
