/* An operator's command runs where its subject is. One that names a place goes to that zone. One that names an object
 * or an account goes from zone to zone until one has it. `players` and `time advance` visit them all. */
#include <string.h>

#include "border_parts.h"
#include "json_line.h"
#include "request.h"
#include "resolve.h"

#define PATIENCE_TICKS (60 * TERRANE_TICK_HZ)
#define SECOND_LOOK_TICKS 6 /* Later, for what was between two zones. */

typedef enum { RELAY_TO_PLACE, RELAY_TO_SUBJECT, RELAY_PLAYERS, RELAY_TIME } relay_mode;

typedef struct relayed {
    admin_request *request;
    relay_mode mode;
    buffer line;
    int64_t number;
    zone_number asked; /* Whose answer it waits for. 0 while it waits for its second look. */
    uint64_t due_tick;
    bool has_looked;
    bool visited[ZONES_MAX + 1];
    json_t *reply; /* That the visits add up to. */
} relayed;

/* Running one for another zone, or for this one as if for another */

typedef struct {
    border *b;
    zone_number asker;
    int64_t number;
    buffer line;
    char *subject; /* NULL if it runs in any case. */
    zone_number keeper;
    int users;
} visit;

static void take_applied(const border *b, int64_t number);
static void take_answer(border *b, int64_t number, json_t *reply, zone_number hint);

static void answer(const visit *self, const json_t *reply) {
    border *b = self->b;
    if (self->asker == b->def.zone) {
        take_answer(b, self->number, json_deep_copy(reply), self->keeper);
        return;
    }
    b->scratch.size = 0;
    if (reply != NULL) {
        json_line_append(&b->scratch, reply);
    }
    buffer *out = border_item(border_neighbour(b, self->asker), ITEM_ANSWER, 3);
    pack_integer(out, self->number);
    pack_binary(out, buffer_slice(&b->scratch));
    pack_integer(out, self->keeper);
}

static void leave_visit(void *context, const char *refusal) {
    (void)refusal;
    visit *self = context;
    if (--self->users == 0) {
        buffer_free(&self->line);
        free(self->subject);
        free(self);
    }
}

static void on_reply(void *context, const json_t *reply) {
    answer(context, reply);
    leave_visit(context, NULL);
}

/* So that a pipeline of changes goes on, as it does on one server. */
static void on_applied(void *context) {
    const visit *self = context;
    if (self->asker == self->b->def.zone) {
        take_applied(self->b, self->number);
    } else {
        pack_integer(border_item(border_neighbour(self->b, self->asker), ITEM_APPLIED, 1), self->number);
    }
}

static void run_command(visit *self) {
    self->users++;
    admin_start(self->b->desk, buffer_slice(&self->line),
                (admin_listener){.context = self, .answer = on_reply, .applied = on_applied, .is_relayed = true});
}

static void look_for_subject(void *context, txn *tx) {
    visit *self = context;
    const object *thing = resolve_object_destroyed_too(tx, self->subject);
    self->keeper = thing == NULL ? 0 : thing->reflected_from != 0 ? thing->reflected_from : self->b->def.zone;
}

static bool run_if_here(void *context, const char *refusal) {
    (void)refusal;
    visit *self = context;
    if (self->keeper == self->b->def.zone) {
        run_command(self);
    } else {
        answer(self, NULL);
    }
    return false;
}

static void start_visit(border *b, zone_number asker, int64_t number, slice line, const char *subject) {
    visit *self = memory_copy(&(visit){.b = b, .asker = asker, .number = number}, sizeof *self);
    buffer_append(&self->line, line.data, line.size);
    if (subject == NULL) {
        run_command(self);
        return;
    }
    self->subject = memory_copy_text(subject);
    self->users++;
    jobs_submit(b->w, (job_def){.context = self, .run = look_for_subject, .ran = run_if_here, .done = leave_visit});
}

void relay_take_command(border *b, neighbour *from, field_reader *in) {
    const int64_t number = fields_integer(in, 1, INT64_MAX);
    const slice line = fields_binary(in);
    char *subject = fields_skip_absent(in) ? NULL : fields_text(in, line.size);
    if (in->ok) {
        start_visit(b, from->zone, number, line, subject);
    }
    free(subject);
}

/* Asking */

/* Returns the request, which is still to be answered. */
static admin_request *forget(border *b, relayed *self) {
    admin_request *request = self->request;
    for (size_t i = 0; i < b->relayed.count; i++) {
        if (b->relayed.items[i] == self) {
            array_swap_remove(&b->relayed, i);
        }
    }
    json_decref(self->reply);
    buffer_free(&self->line);
    free(self);
    return request;
}

static void fail(border *b, relayed *self, zone_number number, const char *consequence) {
    problem why;
    problem_set(&why, "the zone '%s' does not answer, so %s", zones_get(b->zones, number)->name, consequence);
    admin_finish(forget(b, self), why.text);
}

static bool can_ask(const border *b, zone_number number) {
    return number == b->def.zone || border_is_up(b, border_neighbour(b, number));
}

static void ask(border *b, relayed *self, zone_number number) {
    const char *subject = self->mode == RELAY_TO_SUBJECT ? self->request->arguments[0].word : NULL;
    /* The message that brings it also brings the new time. */
    const bool follows = self->mode == RELAY_TIME && number != b->def.zone;
    const slice line = follows ? slice_of_text("time advance 0") : buffer_slice(&self->line);
    self->visited[number] = true;
    self->asked = number;
    self->number = ++b->last_number;
    self->due_tick = b->w->clock.tick + PATIENCE_TICKS;
    if (number == b->def.zone) {
        start_visit(b, number, self->number, line, subject);
        return;
    }
    buffer *out = border_item(border_neighbour(b, number), ITEM_COMMAND, 3);
    pack_integer(out, self->number);
    pack_binary(out, line);
    subject != NULL ? pack_text(out, subject) : pack_nil(out);
}

/* So it need not reach the zone that has the account, and does no harm if it runs twice. */
static bool holds_wherever_it_runs(const relayed *self) {
    const char *name = self->request->line.command->name;
    return strcmp(name, "ban") == 0 || strcmp(name, "unban") == 0;
}

/* Nobody had the subject, so the command runs here, and says itself what is missing. */
static void end_search(border *b, relayed *self) {
    if (!self->has_looked) {
        *self = (relayed){self->request, self->mode, self->line, .due_tick = b->w->clock.tick + SECOND_LOOK_TICKS,
                          .has_looked = true};
        return;
    }
    for (zone_number number = 1; number <= b->zones.count; number++) {
        if (!self->visited[number] && !holds_wherever_it_runs(self)) {
            fail(b, self, number, "it could not be searched; no other has that");
            return;
        }
    }
    admin_dispatch(forget(b, self));
}

static void go_on(border *b, relayed *self, zone_number hint) {
    zone_number next = hint != 0 && !self->visited[hint] && can_ask(b, hint) ? hint : 0;
    for (zone_number number = 1; next == 0 && number <= b->zones.count; number++) {
        next = !self->visited[number] && can_ask(b, number) ? number : 0;
    }
    if (next != 0) {
        ask(b, self, next);
    } else if (self->mode == RELAY_TO_SUBJECT) {
        end_search(b, self);
    } else {
        json_t *reply = json_incref(self->reply);
        admin_finish_with(forget(b, self), reply);
    }
}

static const char *account_in(const json_t *rows, size_t index) {
    return json_string_value(json_object_get(json_array_get(rows, index), "account"));
}

/* Each zone's page is in order, and so is the sum, cut to a page again. */
static void merge_players(const border *b, relayed *self, const json_t *reply) {
    json_t *merged = json_object_get(self->reply, "players"), *rows = json_object_get(reply, "players");
    size_t at = 0;
    for (size_t i = 0; account_in(rows, i) != NULL; i++) {
        while (at < json_array_size(merged) && strcmp(account_in(merged, at), account_in(rows, i)) < 0) {
            at++;
        }
        json_object_set_new(json_array_get(rows, i), "zone", json_string(zones_get(b->zones, self->asked)->name));
        json_array_insert(merged, at, json_array_get(rows, i));
    }
    if (json_array_size(merged) > ADMIN_PAGE_ROWS) {
        self->request->reply = json_incref(self->reply);
        admin_reply_next(self->request, account_in(merged, ADMIN_PAGE_ROWS));
        json_decref(self->request->reply);
        self->request->reply = NULL;
    } else if (json_object_get(reply, "next") != NULL) {
        json_object_set(self->reply, "next", json_object_get(reply, "next"));
    }
    while (json_array_size(merged) > ADMIN_PAGE_ROWS) {
        json_array_remove(merged, json_array_size(merged) - 1);
    }
}

static relayed *find_relayed(const border *b, int64_t number) {
    for (size_t i = 0; i < b->relayed.count; i++) {
        if (b->relayed.items[i]->number == number) {
            return b->relayed.items[i];
        }
    }
    return NULL;
}

static void take_applied(const border *b, int64_t number) {
    const relayed *self = find_relayed(b, number);
    if (self != NULL && self->request->listener.applied != NULL) {
        self->request->listener.applied(self->request->listener.context);
    }
}

void relay_take_applied(border *b, neighbour *from, field_reader *in) {
    (void)from;
    take_applied(b, fields_integer(in, 1, INT64_MAX));
}

/* Takes the reply, which is NULL if the subject was not there. */
static void take_answer(border *b, int64_t number, json_t *reply, zone_number hint) {
    relayed *self = find_relayed(b, number);
    const bool visits_all = self != NULL && (self->mode == RELAY_PLAYERS || self->mode == RELAY_TIME);
    const bool is_ok = json_is_true(json_object_get(reply, "ok"));
    if (self != NULL && reply != NULL && (!visits_all || (!is_ok && self->asked == b->def.zone))) {
        admin_finish_with(forget(b, self), reply);
        return;
    }
    if (visits_all && self->mode == RELAY_PLAYERS) {
        merge_players(b, self, reply);
    } else if (visits_all && self->reply == NULL) {
        self->reply = json_incref(reply);
    }
    json_decref(reply);
    if (self != NULL) {
        go_on(b, self, hint);
    }
}

void relay_take_answer(border *b, neighbour *from, field_reader *in) {
    (void)from;
    const int64_t number = fields_integer(in, 1, INT64_MAX);
    const slice text = fields_binary(in);
    const zone_number hint = (zone_number)fields_integer(in, 0, b->zones.count);
    if (in->ok) {
        take_answer(b, number, text.size > 0 ? json_loadb((const char *)text.data, text.size, 0, NULL) : NULL, hint);
    }
}

/* A zone that is left out of a visit to all catches up with the time by itself, and has no players while it is down. */
static void give_up(border *b, relayed *self) {
    if (b->stopping) {
        admin_finish(forget(b, self), "the server is stopping; the command may or may not have run");
    } else if (self->mode == RELAY_PLAYERS || self->mode == RELAY_TIME || holds_wherever_it_runs(self)) {
        go_on(b, self, 0);
    } else {
        fail(b, self, self->asked, "the command may or may not have run");
    }
}

void relay_give_up_on(border *b, const neighbour *other) {
    for (size_t i = 0; i < b->relayed.count; i++) {
        if (b->relayed.items[i]->asked == other->zone) {
            b->relayed.items[i]->due_tick = b->w->clock.tick + TERRANE_TICK_HZ; /* The answer may be what was lost. */
        }
    }
}

static relayed *next_due(const border *b) {
    for (size_t i = 0; i < b->relayed.count; i++) {
        relayed *self = b->relayed.items[i];
        const bool is_remote = self->asked != 0 && self->asked != b->def.zone;
        if (b->stopping || (self->asked != b->def.zone && b->w->clock.tick >= self->due_tick) ||
            (is_remote && border_is_long_down(b, border_neighbour(b, self->asked)))) {
            return self;
        }
    }
    return NULL;
}

void relay_tick(border *b) {
    for (relayed *self; (self = next_due(b)) != NULL;) {
        if (self->asked == 0 && !b->stopping) {
            go_on(b, self, b->def.zone);
        } else {
            give_up(b, self);
        }
    }
}

/* Choosing */

static zone_number zone_of_place(const border *b, const admin_request *request) {
    const admin_argument *x = NULL;
    for (size_t i = 0; i < request->line.arguments.count; i++) {
        const admin_argument *each = &request->arguments[i];
        x = each->parameter->type == ADMIN_X ? each : x;
        if (each->parameter->type == ADMIN_Z) {
            return border_zone_at(b, admin_point(x, each));
        }
    }
    const admin_parameter *first = &request->line.command->parameters[0];
    if (first->name == NULL || first->optional || (first->type != ADMIN_CELL_X && first->type != ADMIN_REGION)) {
        return b->def.zone;
    }
    const int32_t scale = first->type == ADMIN_REGION ? TERRANE_REGION_CELLS : 1;
    const terrane_column given = admin_column(request);
    const zone_number number = zones_at(b->zones, (terrane_column){given.x * scale, given.z * scale});
    return number != 0 ? number : b->def.zone;
}

static bool names_a_subject(const admin_command *row) {
    const admin_parameter *first = &row->parameters[0];
    return first->name != NULL && !first->optional &&
           (strcmp(first->name, "ID") == 0 || strcmp(first->name, "ACCOUNT") == 0);
}

static bool is_plainly_here(const border *b, const char *word) {
    int64_t id;
    const object *thing =
        id_map_get(&b->w->cells.objects, words_read_integer(word, &id) ? (terrane_id)id : id_player(word));
    return thing != NULL && thing->reflected_from == 0;
}

bool relay_take(void *context, admin_request *request, slice line) {
    border *b = context;
    const admin_command *row = request->line.command;
    if (strcmp(row->name, "zones") == 0) {
        admin_finish_with(request, json_pack("{sb so}", "ok", true, "zones", directory_describe(b->def.known)));
        return true;
    }
    relayed asking = {.request = request};
    zone_number first = b->def.zone;
    if (b->stopping) {
        return false;
    }
    if (strcmp(row->name, "players") == 0) {
        asking.mode = RELAY_PLAYERS;
        asking.reply = json_pack("{sb s[]}", "ok", true, "players");
    } else if (strcmp(row->name, "time advance") == 0) {
        asking.mode = RELAY_TIME;
    } else if (names_a_subject(row)) {
        asking.mode = RELAY_TO_SUBJECT;
        if (is_plainly_here(b, request->arguments[0].word)) {
            return false;
        }
    } else if ((first = zone_of_place(b, request)) == b->def.zone) {
        return false;
    }
    buffer_append(&asking.line, line.data, line.size);
    relayed *self = memory_copy(&asking, sizeof asking);
    array_push(&b->relayed, self);
    if (can_ask(b, first)) {
        ask(b, self, first);
    } else {
        fail(b, self, first, "nothing was done");
    }
    return true;
}
