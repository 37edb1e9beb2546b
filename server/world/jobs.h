/* Jobs: transactions that wait for what they need, run, and are answered once they are durable. */
#ifndef JOBS_H
#define JOBS_H

#include "cells.h"

#define JOB_MAX_ATTEMPTS 256
#define STOP_PATIENCE_TICKS TERRANE_TICK_HZ

/* What each queue may do in one tick, in the units of txn_charge. The rest waits for the next tick. */
#define COMMAND_BUDGET 20000
#define TIMER_BUDGET 15000

typedef struct {
    void *context;
    void (*run)(void *context, txn *tx);
    /* Optional, right after the last attempt. Returning true runs the job again, for a second way of doing it. */
    bool (*ran)(void *context, const char *refusal);
    void (*done)(void *context, const char *refusal); /* Optional, as in world_job. */
    terrane_id timer_of; /* The job runs as of this object's next due time, on the timers' budget. */
    bool in_background;  /* Nobody waits for it: it runs on the timers' budget, and is done as soon as it has run. */
    actor_type actor;    /* For the journal, unless it is a player's action. */
    bool essential;      /* It may write even while the disk is failing. */
} job_def;

typedef struct job {
    job_def def;
    uint32_t attempts;
    uint32_t fetches; /* Under way. */
    cell_array held;
    ARRAY(struct question *) questions;
    ARRAY(terrane_id) overdue; /* Objects whose timers must run first. */
    char *refusal;
    bool wrote;
    uint64_t answer_after; /* A batch number. */
    struct job *next;
} job;

typedef struct {
    job *first, *last;
    size_t count;
} job_queue;

typedef struct {
    job_queue commands, timers; /* Ready to run. */
    job_array blocked;          /* On overdue timers. */
    job_queue unanswered;
    int64_t command_budget, timer_budget;
    uint64_t attempts; /* Numbers them. */
    size_t count;
    uint64_t give_up_tick; /* Once the world is stopping. */
} job_table;

job *jobs_submit(world *w, job_def def);
void jobs_fetched(world *w, job *waiter); /* One of its fetches has ended. */
int64_t job_now_us(const world *w, const job *running);

/* A stopping world does not wait long for overdue timers, since there may be a year of them. They run after the next
 * start, and the jobs that wait for them are refused. */
bool jobs_have_given_up(const world *w);

void jobs_run(world *w);
void jobs_answer(world *w);
void jobs_abandon(world *w); /* Refuses them all. */

#endif
