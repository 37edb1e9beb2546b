/* One command under way, as its handler sees it. */
#ifndef REQUEST_H
#define REQUEST_H

#include "admin.h"
#include "command.h"

typedef struct admin_request {
    admin *desk;
    world *w;
    disk storage;
    admin_host host;
    command_line line;
    const admin_argument *arguments; /* The line's. Their types, counts and coordinates have been checked. */
    json_t *reply;                   /* {"ok": true}, for the handler to add to. */
    bool abandoned;
    admin_listener listener;
} admin_request;

void admin_reply(admin_request *request, const char *key, json_t *value); /* Takes the reference. */

void admin_dispatch(admin_request *request); /* Hands it to its handler. */

/* Both answer, and free the request. `refusal` is NULL on success. */
void admin_finish(admin_request *request, const char *refusal);
void admin_finish_with(admin_request *request, json_t *reply); /* Takes the reference. */

/* The point at two arguments in metres, at height 0. */
terrane_position admin_point(const admin_argument *x, const admin_argument *z);

terrane_column admin_column(const admin_request *request); /* The cell or region that the first two arguments name. */

/* listing.c */

/* A read on a worker that sees every earlier change. Embed it first, and set the three after `read`. */
typedef struct admin_read {
    disk_read read;
    admin_request *request;
    bool (*run)(struct admin_read *scan, const disk_view *view); /* Returns whether it could read. */
    void (*done)(struct admin_read *scan, const char *refusal);
    bool was_read;
} admin_read;

void admin_read_stored(admin_read *scan);

/* A paged command's first optional argument says where its page starts, and `next` is the command for the next. */
const char *admin_page_start(const admin_request *request); /* "" for the first page. */
void admin_reply_next(admin_request *request, const char *start);

/* The same for pages by id. */
bool admin_page_after_id(const admin_request *request, txn *tx, terrane_id *after_out);
void admin_reply_next_after_id(admin_request *request, terrane_id last);
bool admin_take_page(admin_request *request, txn *tx, object_list *things); /* Does both, and leaves only the page. */

/* server_commands.c */
void admin_status(admin_request *request);
void admin_time_advance(admin_request *request);
void admin_timers_parked(admin_request *request, txn *tx);
void admin_players(admin_request *request);
void admin_speed(admin_request *request);
void admin_reload(admin_request *request);
void admin_zones(admin_request *request);
void admin_help(admin_request *request);

/* access_commands.c */
void admin_kick(admin_request *request);
void admin_ban(admin_request *request);
void admin_unban(admin_request *request);
void admin_bans(admin_request *request);

/* object_commands.c */
void admin_cell(admin_request *request, txn *tx);
void admin_object(admin_request *request, txn *tx);
void admin_height(admin_request *request, txn *tx);
void admin_spawn(admin_request *request, txn *tx);
void admin_set(admin_request *request, txn *tx);
void admin_move(admin_request *request, txn *tx);
void admin_reset(admin_request *request, txn *tx);
void admin_destroy_object(admin_request *request, txn *tx);
void admin_teleport(admin_request *request, txn *tx);

/* region_commands.c */
void admin_regions(admin_request *request);
void admin_regions_largest(admin_request *request);
void admin_region(admin_request *request);

/* region_reset_command.c */
void admin_region_reset(admin_request *request);

/* orphan_commands.c */
void admin_orphans(admin_request *request);
void admin_orphans_drop(admin_request *request);

/* diff_commands.c */
void admin_region_cells(admin_request *request);
void admin_diffs(admin_request *request, txn *tx);
void admin_diff(admin_request *request, txn *tx);

/* player_commands.c */
void admin_announce(admin_request *request, txn *tx);
void admin_inventory(admin_request *request, txn *tx);

/* data_commands.c */
void admin_health(admin_request *request);
void admin_reply_health(admin_request *request); /* Adds `disk_failure` and `fenced`. */
void admin_run_errand(admin_request *request);

/* backend_commands.c */
void admin_call(admin_request *request);
void admin_events(admin_request *request);

/* history_commands.c */
void admin_history(admin_request *request);
void admin_revert(admin_request *request);

/* find_command.c */
void admin_find(admin_request *request);

#endif
