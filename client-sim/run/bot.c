#include "bot.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void bot_init(bot *self, crowd *all, uint32_t index) {
    *self = (bot){.all = all, .index = index};
    snprintf(self->account, sizeof self->account, "%s-%u", all->def->prefix, index);
}

void bot_free(bot *self) {
    if (self->lua) {
        lua_close(self->lua); /* First, since a finalizer may still use the rest. */
    }
    terrane_client_destroy(self->client);
    for (size_t i = 0; i < BOT_MAX_REPLIES; i++) {
        terrane_value_free(&self->replies[i].result);
    }
    while (self->events.count > 0) {
        bot_forget_event(self, self->events.count - 1);
    }
    array_free(&self->events);
    terrane_value_free(&self->to_share);
    terrane_value_free(&self->shared);
    json_decref(self->admin_reply);
}

void bot_fail(bot *self, const char *format, ...) {
    crowd_result *result = self->all->result;
    if (has_failed(&result->why)) {
        return;
    }
    failure raw;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw.text, sizeof raw.text, format, arguments);
    va_end(arguments);
    const char *message = self->thread ? script_locate(self->thread, raw.text, &result->place) : raw.text;
    fail_with(&result->why, "%s", message[0] ? message : "failed with an empty message");
    memcpy(result->account, self->account, sizeof result->account);
}

static void settle(bot_reply *reply, bool done, terrane_value result) {
    *reply = (bot_reply){.done = done, .result = terrane_value_copy(result)};
}

static void take_reply(void *context, const terrane_reply *reply) {
    bot *self = context;
    self->all->result->refusals += reply->outcome == TERRANE_REFUSED;
    for (size_t i = 0; i < BOT_MAX_REPLIES; i++) {
        if (self->replies[i].request == reply->request) {
            settle(&self->replies[i], reply->outcome == TERRANE_DONE, reply->result);
        }
    }
}

void bot_forget_event(bot *self, size_t index) {
    bot_event *event = &self->events.items[index];
    free(event->name);
    terrane_value_free(&event->data);
    memmove(event, event + 1, (--self->events.count - index) * sizeof *event);
}

static void take_event(void *context, const char *name, terrane_value data) {
    bot *self = context;
    if (self->events.count == BOT_MAX_EVENTS) {
        bot_forget_event(self, 0);
    }
    array_push(&self->events, (bot_event){memory_copy_text(name), terrane_value_copy(data)});
}

/* A script is a test, so a loss that it did not ask for is not papered over. */
static void take_state(void *context, terrane_state state) {
    bot *self = context;
    if (state == TERRANE_CLOSED || (state == TERRANE_RECONNECTING && !self->is_arriving)) {
        bot_fail(self, "%s %s: %s", self->is_arriving ? "cannot log in at" : "lost its connection to",
                 self->all->def->server->address, terrane_client_reason_text(self->client));
    }
}

static void abandon_client(bot *self) {
    terrane_client_destroy(self->client);
    for (size_t i = 0; i < BOT_MAX_REPLIES; i++) {
        if (self->replies[i].request != 0) {
            settle(&self->replies[i], false, terrane_text("outcome unknown: the bot left before the reply came"));
        }
    }
}

void bot_connect(bot *self) {
    terrane_client_def def = terrane_client_def_default();
    token_text issued;
    target_address_client(self->all->def->server, self->account, &issued, &def);
    def.callbacks = (terrane_client_callbacks){
        .context = self, .state_changed = take_state, .replied = take_reply, .event = take_event};
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        def.radius_m[level] = self->all->def->radius_m; /* A bot draws no horizon. */
    }
    abandon_client(self);
    self->client = NULL;
    self->is_arriving = true;
    const terrane_status status = cable_create_client(&self->line, &def, &self->client);
    if (status != TERRANE_OK) {
        bot_fail(self, "cannot connect to '%s': %s", def.address,
                 status == TERRANE_ERR_INVALID ? "an address is HOST:PORT" : terrane_status_text(status));
    }
}

void bot_cut_connection(bot *self) {
    self->is_arriving = true;
    const terrane_status status = cable_cut(&self->line);
    if (status != TERRANE_OK) {
        bot_fail(self, "cannot open another socket: %s", terrane_status_text(status));
    }
}

void bot_listen(bot *self) {
    if (!self->client) {
        return;
    }
    terrane_client_update(self->client, self->all->now_us);
    if (self->is_arriving && terrane_client_missing_tiles(self->client) == 0) {
        self->is_arriving = !terrane_client_object(self->client, terrane_client_player(self->client).id);
    }
}
