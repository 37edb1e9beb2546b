#include "accounts.h"

#include <assert.h>
#include <string.h>

#include "questions.h"
#include "riders.h"

static void player_release(player *who) {
    if (who != NULL && --who->references == 0) {
        free(who);
    }
}

static void command_free(command *finished) {
    player_release(finished->who);
    terrane_value_free(&finished->action.arguments);
    terrane_value_free(&finished->result);
    free(finished);
}

/* The queue */

static void submit_first(account *of);

static bool is_dropped(const command *self) {
    return self->who != NULL && self->who->has_moved;
}

static void command_run(void *context, txn *tx) {
    command *self = context;
    if (!is_dropped(self)) {
        self->run(self, tx);
    }
}

static bool command_ran(void *context, const char *refusal) {
    command *self = context;
    if (!is_dropped(self) && self->ran != NULL && self->ran(self, refusal)) {
        return true;
    }
    account *of = self->of;
    self->of = NULL;
    of->first = self->next;
    of->command_count--;
    if (of->first != NULL) {
        submit_first(of);
    } else if (of->login == NULL) {
        id_map_remove(&of->w->accounts, of->id);
        cells_release(&of->w->cells, of->held);
        free(of);
    }
    return false;
}

static void command_done(void *context, const char *refusal) {
    command *self = context;
    if (self->done != NULL && self->who->of != NULL) {
        self->done(self, refusal);
    }
    if (self->of != NULL) {
        self->of->first = self->next; /* It never ran: the world is being destroyed. */
    }
    command_free(self);
}

static void submit_first(account *of) {
    jobs_submit(of->w, (job_def){.context = of->first,
                                 .run = command_run,
                                 .ran = command_ran,
                                 .done = command_done,
                                 .essential = of->first->essential});
}

static command *queue(account *of, player *who, const command *def) {
    command *added = memory_copy(def, sizeof *def);
    added->w = of->w;
    added->of = of;
    added->who = who;
    if (who != NULL) {
        who->references++;
    }
    *(of->first != NULL ? &of->last->next : &of->first) = added;
    of->last = added;
    if (of->command_count++ == 0) {
        submit_first(of);
    }
    return added;
}

command *accounts_queue(player *who, const command *def) {
    return queue(who->of, who, def);
}

static account *open_account(world *w, terrane_id id) {
    account *of = id_map_get(&w->accounts, id);
    if (of == NULL) {
        of = memory_copy(&(account){.w = w, .id = id, .held = cells_hold(&w->cells, cell_key_of_account(id))},
                         sizeof *of);
        id_map_put(&w->accounts, id, of);
    }
    return of;
}

/* A handler that fails must not keep a player out, or in. */
static bool try_without_rules(command *self, const char *refusal) {
    const bool again = refusal != NULL && !self->without_rules;
    self->without_rules = true;
    return again;
}

static void set_online(txn *tx, const object *thing, bool online) {
    object_undo *undo = txn_edit(tx, thing, true);
    if (undo != NULL) {
        undo->thing->state.online = online;
        cells_place(&tx->w->cells, undo->thing);
    }
}

/* Leaving */

static void run_leave(command *self, txn *tx) {
    const object *thing = txn_find(tx, self->of->id);
    if (thing == NULL || !thing->state.online) {
        return;
    }
    if (!self->without_rules) {
        self->w->rules.hook(self->w->rules.context, tx, &(world_hook){.type = HOOK_LEAVE, .subject = thing});
    }
    riders_let_off(tx, thing);
    set_online(tx, thing, false);
}

static const command leave_command = {.run = run_leave, .ran = try_without_rules, .essential = true};

void player_leave(player *who) {
    areas_exit_all(who);
    accounts_queue(who, &leave_command);
    if (who->joined) {
        who->thing->moving->login = NULL;
    }
    who->of->login = NULL;
    who->of = NULL;
    player_release(who);
}

void accounts_end_login(player *who, player_ending ending, const char *reason) {
    const player_listener listener = who->listener;
    player_leave(who);
    listener.ended(listener.context, ending, reason);
}

/* Joining */

static const object *create_player(txn *tx, const command *self) {
    pose at;
    object *thing = riders_find_spawn(tx, &at)
                        ? txn_create(tx, self->of->held, self->of->id, content_player_kind(self->w->base), at)
                        : NULL;
    if (thing != NULL) {
        memcpy(thing->account->name, self->who->name, sizeof thing->account->name);
        thing->state.newcomer = true;
    }
    return thing;
}

/* A seat that cannot be had, as in a damaged cell, must cost the player neither its login nor its on_join. */
static void place_player(command *self, txn *tx, const object *thing) {
    if (self->at_spawn || thing->state.unplaced) {
        riders_send_to_spawn(tx, thing);
    } else if (txn_may_change(tx) && !riders_return(tx, thing)) {
        self->place_refused = !txn_is_waiting(tx);
    }
}

static void run_join(command *self, txn *tx) {
    txn_set_cause(tx, "on_join");
    if (self->who->of == NULL) {
        return; /* The client has already gone. */
    }
    const object *thing = txn_find(tx, self->of->id);
    if (thing == NULL && txn_is_running(tx)) {
        thing = create_player(tx, self);
    }
    if (thing == NULL) {
        return;
    }
    if (strcmp(thing->account->name, self->who->name) != 0) {
        txn_refuse(tx, "this account's id is taken by another: choose another name");
    }
    place_player(self, tx, thing);
    set_online(tx, thing, true);
    if (!self->without_rules && txn_is_running(tx)) {
        const world_hook hook = {.type = HOOK_JOIN, .subject = thing, .first_join = thing->state.newcomer};
        txn_edit(tx, thing, true)->thing->state.newcomer = false;
        self->w->rules.hook(self->w->rules.context, tx, &hook);
    }
}

static bool join_ran(command *self, const char *refusal) {
    player *who = self->who;
    if (self->place_refused && !self->at_spawn) {
        self->at_spawn = true;
        return true;
    }
    if (refusal != NULL || who->of == NULL) {
        return try_without_rules(self, refusal);
    }
    who->thing = id_map_get(&self->w->cells.objects, who->of->id);
    reply_log *replies = &who->thing->account->replies;
    who->resumed = replies->instance == who->instance;
    if (!who->resumed) {
        replies_clear(replies);
        replies->instance = who->instance;
    }
    return false;
}

static void join_done(command *self, const char *refusal) {
    if (refusal != NULL) {
        accounts_end_login(self->who, PLAYER_REFUSED, refusal);
        return;
    }
    self->who->joined = true;
    self->who->joined_tick = self->w->clock.tick;
    self->who->thing->moving->login = self->who;
    self->who->listener.joined(self->who->listener.context, self->who->resumed);
}

static player *open_login(world *w, const char *name, uint32_t instance, player_listener listener) {
    assert(strlen(name) > 0 && strlen(name) <= ACCOUNT_MAX_BYTES);
    account *of = open_account(w, id_player(name));
    if (of->login != NULL) {
        accounts_end_login(of->login, PLAYER_REPLACED, "this account has logged in somewhere else");
    }
    player *who = memory_zeroed(1, sizeof *who);
    who->w = w;
    who->of = of;
    memcpy(who->name, name, strlen(name) + 1);
    who->instance = instance;
    who->listener = listener;
    who->references = 1;

    of->login = who;
    return who;
}

player *player_join(world *w, const char *name, uint32_t instance, player_listener listener) {
    player *who = open_login(w, name, instance, listener);
    accounts_queue(who, &(command){.run = run_join, .ran = join_ran, .done = join_done});
    return who;
}

/* Between zones */

void accounts_hand_over(player *who) {
    who->listener.ended(who->listener.context, PLAYER_MOVED, "the player has moved to another zone");
    who->has_moved = true;
    accounts_queue(who, &(command){0}); /* The last command closes the account. */
    who->thing->moving->login = NULL;
    who->of->login = NULL;
    who->of = NULL;
    player_release(who);
}

static void ignore_ending(void *context, player_ending ending, const char *reason) {
    (void)context, (void)ending, (void)reason;
}

player *accounts_take_over(world *w, object *thing) {
    player *who = open_login(w, thing->account->name, thing->account->replies.instance,
                             (player_listener){.ended = ignore_ending});
    who->thing = thing;
    who->joined = who->awaits_client = true;
    who->joined_tick = w->clock.tick;
    thing->moving->login = who;
    return who;
}

player *player_resume(world *w, const char *name, uint32_t instance, player_listener listener) {
    player *who = world_find_player(w, name);
    if (who == NULL || !who->awaits_client || who->instance != instance) {
        return NULL;
    }
    who->awaits_client = false;
    who->joined_tick = w->clock.tick;
    who->listener = listener;
    return who;
}

/* The world's start and end */

typedef struct {
    disk_read read;
    id_list ids;
    bool failed;
} online_read;

static void read_online(disk_read *read, const disk_view *view) {
    online_read *online = (online_read *)read;
    online->failed = !index_read(view, INDEX_ONLINE, 0, SIZE_MAX, &online->ids);
}

bool accounts_recover(world *w, problem *why) {
    online_read online = {.read = {.run = read_online}};
    w->book.storage.read_now(w->book.storage.context, &online.read);
    for (size_t i = 0; i < online.ids.count; i++) {
        queue(open_account(w, online.ids.items[i]), NULL, &leave_command);
    }
    array_free(&online.ids);
    return !online.failed || problem_set(why, "the data folder cannot be used: its index cannot be read");
}

void accounts_free(world *w) {
    size_t cursor = 0;
    for (account *of; (of = id_map_next(&w->accounts, &cursor)) != NULL;) {
        assert(of->login == NULL);
        for (command *next, *left = of->first; left != NULL; left = next) {
            next = left->next;
            command_free(left);
        }
        free(of);
    }
    id_map_free(&w->accounts);
}

/* For operators */

static int compare_names(const void *a, const void *b) {
    return strcmp((*(player *const *)a)->name, (*(player *const *)b)->name);
}

void world_players(const world *w, player_list *out) {
    const size_t first = out->count;
    size_t cursor = 0;
    for (const account *of; (of = id_map_next(&w->accounts, &cursor)) != NULL;) {
        if (of->login != NULL && of->login->joined) {
            array_push(out, of->login);
        }
    }
    if (out->count > first) {
        qsort(out->items + first, out->count - first, sizeof(player *), compare_names);
    }
}

player *world_find_player(const world *w, const char *name) {
    const account *of = id_map_get(&w->accounts, id_player(name));
    return of != NULL && of->login != NULL && of->login->joined && strcmp(of->login->name, name) == 0 ? of->login
                                                                                                      : NULL;
}
