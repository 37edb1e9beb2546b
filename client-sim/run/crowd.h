/* All the bots of a run, taking turns on one thread. */
#ifndef CROWD_H
#define CROWD_H

#include "script.h"
#include "target.h"

typedef struct {
    const script *source;
    const target *server;
    const char *prefix;
    int admin_socket; /* -1 if there is none. */
    uint32_t count, seed;
    int32_t radius_m;
    double timeout_s;
} crowd_def;

typedef struct {
    uint32_t bots; /* With those that the script asked for. */
    uint64_t expectations, actions, refusals, reconnects;
    failure why; /* The first, which ends the run. */
    script_place place;
    char account[TERRANE_MAX_ACCOUNT_BYTES + 1]; /* Of the bot that failed, or empty. */
} crowd_result;

/* Returns when every script has ended, or at the first failure. `result` starts all zero. */
void crowd_play(const crowd_def *def, crowd_result *result);

#endif
