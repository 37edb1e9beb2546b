/* Thousands of clients on one thread. Each has its turn once a tick, and the turns are spread over the tick. */
#ifndef HERD_H
#define HERD_H

#include "scenario.h"
#include "support/memory.h"
#include "target.h"
#include "witness.h"

typedef struct herd herd;

typedef struct {
    herd *group;
    terrane_client *client; /* NULL until it dials. */
    char account[TERRANE_MAX_ACCOUNT_BYTES];
    bool keeps_mirror, has_played, was_dropped;
    uint16_t yaw;
    terrane_position was_at; /* At its last turn. */
    uint32_t turns, stuck_turns;
    terrane_id crate;
    terrane_position crate_at, asked_at;
    int64_t asked_us; /* 0 unless an action is under way. */
} herd_bot;

/* Since they were last cleared. */
typedef struct {
    uint64_t inputs, reconnects, disconnects, refusals;
    double walked_m;
    ARRAY(double) action_ms;
    int64_t longest_delay_us; /* Of a turn, past its time. */
    witness_notes seen;
} herd_counts;

struct herd {
    const scenario *plan;
    target *server;
    herd_bot *bots;
    size_t count, dialled, have_played;
    double side_m;
    bool is_walking;
    uint64_t slices;
    int64_t slice_due_us;
    unsigned short random[3];
    herd_counts counts;
    failure *why; /* Set when a bot cannot go on. */
};

void herd_init(herd *group, const scenario *plan, size_t count, target *server, failure *why);
void herd_free(herd *group);

void herd_dial(herd *group, size_t up_to);
void herd_poll(void *context); /* Takes the turns that are due, if any. */
void herd_step(herd *group);   /* Waits for the next turns, and takes them. */
void herd_clear_counts(herd *group);
double herd_random_coordinate_m(herd *group); /* In its square. */

#endif
