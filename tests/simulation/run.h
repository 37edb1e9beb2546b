/* One seed's run, as its parts share it. */
#ifndef RUN_H
#define RUN_H

#include "harness.h"
#include "model.h"
#include "simulation.h"

#define RUN_ACCOUNTS 3
#define RUN_SEATS 4       /* One more, so that logins collide. */
#define RUN_MAX_DEEDS 600 /* The journal is one world value. */

typedef struct {
    harness_client *who; /* NULL while it is empty. */
    int account;
    uint32_t login;
    ARRAY(size_t) deeds; /* By request, from 1. */
    size_t replies_taken, news_checked;
} seat;

typedef struct {
    simulator *host;
    harness *rig;
    testing_random random;
    bool only_looks; /* Nobody does anything but move about. */
    bool crashing;   /* What is refused now may have been stored. */

    seat seats[RUN_SEATS];
    uint32_t logins;
    ARRAY(deed) deeds;
    ARRAY(terrane_id) chests; /* Every one that anybody has heard of. */

    /* The operator */
    int unanswered;
    int64_t label_sent, label_confirmed;
    int64_t time_confirmed_us;

    /* The model, after the deeds that the last audit found. */
    model expected;
    ARRAY(size_t) journal;
} run;

/* simulation.c */
__attribute__((format(printf, 2, 3))) void run_trace(const run *r, const char *format, ...);
int run_roll(run *r, int sides); /* From 0. */
const char *run_account(int account);
deed run_make_deed(run *r, deed_type type); /* With random particulars. */
size_t run_add_deed(run *r, deed added);

/* players.c */
void players_log_in(run *r, seat *place, int account);
void players_log_out(run *r, seat *place);
void players_do_something(run *r);
void players_take_replies(run *r);
bool players_are_answered(const run *r);

/* operator.c */
void operator_do_something(run *r);
void operator_submit(run *r, deed wanted);

/* audit.c. Each waits for its answer, and needs a disk that works. */
void audit_base(run *r);  /* Starts the model from the untouched world. */
void audit_world(run *r); /* Brings the model up to the world's journal, and compares the two. Nothing is under way. */

#endif
