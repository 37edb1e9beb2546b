#include "questions.h"
#include "txn_private.h"

static void enqueue(job_queue *queue, job *added) {
    added->next = NULL;
    *(queue->last != NULL ? &queue->last->next : &queue->first) = added;
    queue->last = added;
    queue->count++;
}

static job *dequeue(job_queue *queue) {
    job *first = queue->first;
    if (first != NULL) {
        queue->first = first->next;
        queue->last = queue->first != NULL ? queue->last : NULL;
        queue->count--;
    }
    return first;
}

static void make_ready(job_table *jobs, job *ready) {
    enqueue(ready->def.timer_of != 0 || ready->def.in_background ? &jobs->timers : &jobs->commands, ready);
}

job *jobs_submit(world *w, job_def def) {
    job *submitted = memory_copy(&(job){.def = def}, sizeof(job));
    w->jobs.count++;
    make_ready(&w->jobs, submitted);
    return submitted;
}

void world_submit(world *w, world_job def) {
    jobs_submit(w, (job_def){.context = def.context, .run = def.run, .done = def.done, .actor = ACTOR_OPERATOR});
}

static void wait_or_resume(world *w, job *waiter) {
    if (waiter->fetches > 0) {
        return;
    }
    if (waiter->overdue.count > 0) {
        array_push(&w->jobs.blocked, waiter);
    } else {
        make_ready(&w->jobs, waiter);
    }
}

void jobs_fetched(world *w, job *waiter) {
    waiter->fetches--;
    wait_or_resume(w, waiter);
}

int64_t job_now_us(const world *w, const job *running) {
    const object *owner = running->def.timer_of != 0 ? id_map_get(&w->cells.objects, running->def.timer_of) : NULL;
    const int64_t due_us = owner != NULL ? state_due_us(&owner->state) : TIME_NEVER;
    return due_us < w->clock.now_us ? due_us : w->clock.now_us;
}

static void release_cells(world *w, cell_array *held) {
    for (size_t i = 0; i < held->count; i++) {
        cells_release(&w->cells, held->items[i]);
    }
    array_free(held);
}

static void let_go(world *w, job *finished) {
    release_cells(w, &finished->held);
    questions_forget(w, finished);
    array_free(&finished->overdue);
}

static void answer(world *w, job *finished, const char *refusal) {
    if (finished->def.done != NULL) {
        finished->def.done(finished->def.context, refusal);
    }
    free(finished->refusal);
    free(finished);
    w->jobs.count--;
}

static void finish(world *w, job *finished, const char *refusal) {
    if (finished->def.ran != NULL && finished->def.ran(finished->def.context, refusal)) {
        finished->attempts = 0;
        make_ready(&w->jobs, finished);
        return;
    }
    let_go(w, finished);
    if (finished->def.done == NULL || finished->def.in_background) {
        answer(w, finished, refusal);
        return;
    }
    finished->refusal = refusal != NULL ? memory_copy_text(refusal) : NULL;
    finished->answer_after = filing_last_batch(w);
    enqueue(&w->jobs.unanswered, finished);
}

/* Returns the work that it took. */
static uint32_t attempt(world *w, job *running) {
    /* What the last attempt held is let go only after this one, which so finds it all still in memory. */
    cell_array held_before = running->held;
    running->held = (cell_array){0};

    txn tx;
    txn_begin(&tx, w, running);
    if (++running->attempts > JOB_MAX_ATTEMPTS) {
        txn_refuse(&tx, "it had to wait for unloaded places more than %d times", JOB_MAX_ATTEMPTS);
    } else if (running->def.run != NULL) {
        running->def.run(running->def.context, &tx);
    }
    txn_end(&tx);
    release_cells(w, &held_before);

    if (tx.status == TXN_WAITING) {
        wait_or_resume(w, running);
    } else {
        finish(w, running, tx.status == TXN_REFUSED ? tx.why.text : NULL);
    }
    return tx.work;
}

bool jobs_have_given_up(const world *w) {
    return w->stopping && w->clock.tick >= w->jobs.give_up_tick;
}

/* A blocked job is looked at again rather than woken, so no two can wait for each other: whatever the others change,
 * the timer that is due first waits for none. */
static bool is_still_blocked(world *w, job *blocked) {
    const int64_t now_us = job_now_us(w, blocked);
    for (; blocked->overdue.count > 0; blocked->overdue.count--) {
        object *thing = id_map_get(&w->cells.objects, blocked->overdue.items[blocked->overdue.count - 1]);
        if (thing != NULL && !jobs_have_given_up(w) && timers_are_overdue(w, thing, blocked, now_us)) {
            timers_start(w, thing);
            return true;
        }
    }
    return false;
}

static void review_blocked(world *w) {
    job_array *blocked = &w->jobs.blocked;
    size_t kept = 0;
    for (size_t i = 0; i < blocked->count; i++) {
        if (is_still_blocked(w, blocked->items[i])) {
            blocked->items[kept++] = blocked->items[i];
        } else {
            make_ready(&w->jobs, blocked->items[i]);
        }
    }
    blocked->count = kept;
}

static bool run_queue(world *w, job_queue *queue, int64_t *budget) {
    bool ran = false;
    for (job *next; *budget > 0 && (next = dequeue(queue)) != NULL; ran = true) {
        *budget -= attempt(w, next);
    }
    return ran;
}

void jobs_run(world *w) {
    job_table *jobs = &w->jobs;
    for (bool busy = true; busy;) {
        review_blocked(w);
        busy = run_queue(w, &jobs->commands, &jobs->command_budget);
        if (jobs->timer_budget > 0 && ledger_failure(&w->book) == NULL) {
            if (jobs->timers.first == NULL) {
                timers_start_next(w);
            }
            busy |= run_queue(w, &jobs->timers, &jobs->timer_budget);
        }
    }
}

void jobs_answer(world *w) {
    job_queue *queue = &w->jobs.unanswered;
    while (queue->first != NULL && ledger_is_durable(&w->book, queue->first->answer_after)) {
        job *finished = dequeue(queue);
        answer(w, finished, finished->refusal);
    }
    if (ledger_failure(&w->book) == NULL) {
        return;
    }
    /* Whoever changed nothing need not wait for a disk that may never come back. */
    job_queue all = *queue;
    *queue = (job_queue){0};
    for (job *finished; (finished = dequeue(&all)) != NULL;) {
        if (finished->wrote) {
            enqueue(queue, finished);
        } else {
            answer(w, finished, finished->refusal);
        }
    }
}

void jobs_abandon(world *w) {
    job_table *jobs = &w->jobs;
    for (size_t i = 0; i < jobs->blocked.count; i++) {
        make_ready(jobs, jobs->blocked.items[i]);
    }
    array_free(&jobs->blocked);
    for (job *left; (left = dequeue(&jobs->unanswered)) != NULL || (left = dequeue(&jobs->timers)) != NULL ||
                    (left = dequeue(&jobs->commands)) != NULL;) {
        let_go(w, left);
        answer(w, left,
               left->wrote ? "the server stopped before this was stored: it may or may not have happened"
                           : "the server is stopping");
    }
}
