#include "member.h"

#include <stdio.h>
#include <string.h>

#include "json_line.h"
#include "log.h"
#include "nats_bus.h"
#include "request.h"
#include "tenure.h"
#include "usher.h"
#include "zone_stream.h"

#define NS_PER_MS 1000000
#define STANDBY_STEP_MS 10
#define OWNER_STEP_MS 50
#define STARTING_MS 5000 /* After which one that hears no owner and is none counts as a standby. */

struct member {
    member_def def;
    uv_timer_t step;
    tenure *term;
    tenure_state state;
    nats_bus others;
    directory known;
    notice own;
    int64_t opened_ms, announce_ms;
    bool has_heard_an_owner;

    usher door;
    admin *standby_desk;
    border *edge;
    game *server;
};

static int64_t now_ms(void) {
    return (int64_t)(uv_hrtime() / NS_PER_MS);
}

static const char *zone_name(const member *self) {
    return zones_get(self->known.settings->zones, self->own.zone)->name;
}

static void announce(member *self) {
    notice *own = &self->own;
    own->lag_ms = self->state.lag_ms;
    if (self->server != NULL) {
        const border_stats stats = border_get_stats(self->edge);
        own->lag_ms = (int64_t)(store_get_commit_stats(self->def.storage).pending_age_ns / NS_PER_MS);
        own->players = (uint32_t)stats.accounts;
        own->has_room = own->players < self->def.max_players;
        own->is_failing = world_disk_failure(game_world(self->server)) != NULL;
    }
    directory_note(&self->known, *own);
    nats_bus_announce(&self->others, &self->known, own);
    self->announce_ms = self->known.now_ms + DIRECTORY_NOTICE_MS;
}

static void hear(member *self) {
    directory_set_time(&self->known, now_ms());
    const bool is_connected = self->state.stage != TENURE_CONNECTING && self->state.stage != TENURE_FAILED;
    if (is_connected && self->others.connection == NULL) {
        nats_bus_open(&self->others, tenure_link(self->term), self->known.settings->zones, self->own.zone);
    }
    if (self->others.connection != NULL) {
        nats_bus_hear_notices(&self->others, &self->known);
    }
}

static void on_step(uv_timer_t *timer) {
    member *self = timer->data;
    hear(self);
    const notice *owner = directory_any_owner(&self->known, self->own.zone);
    if (self->server != NULL && owner != NULL && owner->epoch > self->own.epoch) {
        tenure_depose(self->term);
    }
    self->has_heard_an_owner |= owner != NULL;
    self->state = tenure_report(self->term, owner != NULL);
    if (self->state.stage == TENURE_DEPOSED && self->server != NULL) {
        self->def.deposed(self->def.context);
    } else if (self->others.connection != NULL && self->known.now_ms >= self->announce_ms) {
        announce(self);
    }
    if (self->server == NULL) {
        usher_step(&self->door, &self->known, self->own.zone);
    }
}

/* A standby's commands */

void member_describe(const member *self, json_t *status) {
    if (self == NULL) {
        return;
    }
    const member_stats stats = member_get_stats(self);
    json_object_update_new(status, json_pack("{ss ss so sI sI sI sI sI sI}", "zone", zone_name(self), "role",
                                             stats.is_owner ? "owner" : "standby", "advertise",
                                             json_line_text(self->own.address.text), "lag_ms", (json_int_t)stats.lag_ms,
                                             "players_sent", (json_int_t)stats.traffic.departures, "players_received",
                                             (json_int_t)stats.traffic.arrivals, "letters_waiting",
                                             (json_int_t)stats.traffic.letters_waiting, "border_sent_bytes",
                                             (json_int_t)stats.traffic.sent_bytes, "border_received_bytes",
                                             (json_int_t)stats.traffic.received_bytes));
}

static bool answer_as_standby(void *context, admin_request *request, slice line) {
    (void)line;
    const member *self = context;
    const char *name = request->line.command->name, *trouble = self->state.why.text;
    const notice *owner = directory_any_owner(&self->known, self->own.zone);
    json_t *reply = json_pack("{sb}", "ok", true);
    problem why;
    if (strcmp(name, "help") == 0) {
        json_decref(reply);
        return false;
    }
    if (strcmp(name, "zones") == 0) {
        json_object_set_new(reply, "zones", directory_describe(&self->known));
    } else if (strcmp(name, "status") == 0) {
        self->def.describe(self->def.context, reply, 0);
        json_object_set_new(reply, "waiting_for", trouble[0] != '\0' ? json_line_text(trouble) : json_null());
    } else if (strcmp(name, "health") != 0) {
        problem_set(&why, "this server is a standby; the owner of the zone '%s' is %s", zone_name(self),
                    owner != NULL ? owner->address.text : "not known");
        json_object_update_new(reply, json_line_failure(why.text));
    } else if (trouble[0] != '\0') {
        json_object_update_new(reply, json_line_failure(trouble));
    }
    admin_finish_with(request, reply);
    return true;
}

/* Its life */

static bool find_zone(zone_map zones, const char *name, zone_number *number_out, problem *why) {
    if (zones.count == 0) {
        return problem_set(why, "this world has no zones; give `zones` to world() in world.lua");
    }
    if ((*number_out = zones_find(zones, name)) != 0) {
        return true;
    }
    suggestion search = {.misspelt = name};
    for (size_t i = 0; i < zones.count; i++) {
        suggestion_consider(&search, zones.items[i].name);
    }
    problem_set(why, "the world has no zone '%s'", name);
    problem_suggest(why, &search);
    return false;
}

member *member_open(const member_def *def, problem *why) {
    const content_settings *settings = content_get_settings(def->base);
    notice own = {.server_id = zone_stream_random(), .content_version = settings->version};
    if (!find_zone(settings->zones, def->settings->zone_name, &own.zone, why)) {
        return NULL;
    }
    snprintf(own.address.text, sizeof own.address.text, "%s",
             def->settings->advertise != NULL ? def->settings->advertise : def->listen);
    const tenure_def of_tenure = {.nats = def->settings->nats,
                                  .settings = settings,
                                  .zone = own.zone,
                                  .address = own.address.text,
                                  .folder = def->data_folder,
                                  .storage = def->storage,
                                  .snapshot_after_bytes = def->settings->snapshot_after_bytes};
    tenure *term = tenure_start(&of_tenure, why);
    if (term == NULL) {
        return NULL;
    }
    member *self = memory_zeroed(1, sizeof *self);
    *self = (member){.def = *def,
                     .step.data = self,
                     .term = term,
                     .known.settings = settings,
                     .own = own,
                     .opened_ms = now_ms(),
                     .door.packets = def->packets};
    self->standby_desk = admin_create(NULL, (disk){0}, (admin_host){.relay = {self, answer_as_standby}});
    uv_timer_init(def->loop, &self->step);
    uv_timer_start(&self->step, on_step, 0, STANDBY_STEP_MS);
    return self;
}

member_role member_get_role(const member *self, problem *why) {
    *why = self->state.why;
    if (self->state.stage == TENURE_FAILED) {
        return MEMBER_FAILED;
    }
    if (self->state.stage == TENURE_OWNING || self->state.stage == TENURE_DEPOSED) {
        return MEMBER_OWNING;
    }
    return self->has_heard_an_owner || self->known.now_ms > self->opened_ms + STARTING_MS ? MEMBER_STANDING_BY
                                                                                          : MEMBER_STARTING;
}

admin *member_standby_desk(const member *self) {
    return self->standby_desk;
}

bool member_plug(member *self, game_def *plugged, problem *why) {
    hear(self);
    const border_def def = {self->own.zone, self->state.epoch, &self->known,
                            nats_bus_join(&self->others, self->def.loop)};
    return (self->edge = border_create(&def, plugged, why)) != NULL;
}

void member_start(member *self, game *server) {
    self->server = server;
    self->own.epoch = self->state.epoch;
    announce(self);
    border_start(self->edge, server);
    usher_finish(&self->door, self->own.address.text);
    uv_timer_set_repeat(&self->step, OWNER_STEP_MS);
    log_info("this server owns the zone '%s', as %s", zone_name(self), self->own.address.text);
}

void member_stop_game(member *self) {
    if (self != NULL) {
        border_stop(self->edge);
    }
}

/* Without an address, its notice says that it has gone. */
void member_stop(member *self) {
    if (self == NULL) {
        return;
    }
    uv_timer_stop(&self->step);
    usher_finish(&self->door, NULL);
    tenure_stop(self->term);
    if (self->others.connection != NULL) {
        self->own.address.text[0] = '\0';
        nats_bus_announce(&self->others, &self->known, &self->own);
    }
}

static void free_member(uv_handle_t *step) {
    free(step->data);
}

void member_close(member *self) {
    if (self == NULL) {
        return;
    }
    border_destroy(self->edge);
    admin_destroy(self->standby_desk);
    nats_bus_close(&self->others);
    tenure_destroy(self->term);
    directory_free(&self->known);
    uv_close((uv_handle_t *)&self->step, free_member);
}

member_stats member_get_stats(const member *self) {
    member_stats stats = {.is_owner = self->server != NULL, .lag_ms = self->own.lag_ms};
    for (zone_number number = 1; number <= self->known.settings->zones.count; number++) {
        stats.zones_down += directory_owner(&self->known, number) == NULL;
    }
    stats.traffic = self->edge != NULL ? border_get_stats(self->edge) : stats.traffic;
    return stats;
}

typedef struct {
    disk_read read;
    bool is_zone;
} folder_look;

static void look_at_folder(disk_read *read, const disk_view *view) {
    ((folder_look *)read)->is_zone = disk_has_records(view, DISK_ZONE);
}

bool member_check_single(store *storage, const char *data_folder, problem *why) {
    folder_look look = {.read.run = look_at_folder};
    const disk tables = store_interface(storage);
    tables.read_now(tables.context, &look.read);
    return !look.is_zone || problem_set(why,
                                        "'%s' holds one zone of a cluster; add --cluster and --zone, or make a single "
                                        "server's folder with terrane-server gather",
                                        data_folder);
}
