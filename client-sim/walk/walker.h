/* The player who walks: its client, its server, and the observers that run while it waits for anything. */
#ifndef WALKER_H
#define WALKER_H

#include "progress.h"
#include "rebase_watch.h"
#include "stride.h"
#include "surveyor.h"
#include "target.h"

typedef struct {
    target *server;
    journal *notes;
    progress *meter;
    failure *why;
    char account[TERRANE_MAX_ACCOUNT_BYTES + 1];
    uint32_t rebase_radius_m;

    terrane_client *client;
    stride legs;
    rebase_watch rebases;
    surveyor surveys;
    bool view_changed;    /* Since the last survey. */
    bool watching_memory; /* From the first full view until it is home again. */
    int64_t memory_due_us;
    int64_t trip_units; /* For the progress bar. 0 hides it. */

    size_t unanswered;
    void *reply_context;
    void (*replied)(void *context, const terrane_reply *reply);
} walker;

/* Each call that returns a bool returns false, with the cause in `why`, if the walk cannot go on. */

bool walker_join(walker *self); /* Logs in and waits for the full view. Set the first group of fields before. */
void walker_leave(walker *self);
bool walker_set_speed(walker *self, int32_t m_per_s);

bool walker_go(walker *self, spot goal);
bool walker_rest(walker *self); /* Until the view is full and the server's latest changes have arrived. */
bool walker_survey_at_rest(walker *self);

bool walker_act(walker *self, const terrane_action *action, uint32_t *request_out); /* Waits only for room to send. */
bool walker_await_replies(walker *self);

typedef struct {
    int64_t time_us, rss_anon_bytes;
    store_size stored;
} server_status;

bool walker_status(walker *self, server_status *status_out);
bool walker_advance_time(walker *self, int64_t by_us);

bool walker_note_first_view_memory(walker *self);
bool walker_note_home_memory(walker *self);

spot walker_spot(const walker *self);
bool walker_ground_at(const walker *self, spot place, terrane_position *position_out); /* False if out of view. */

#endif
