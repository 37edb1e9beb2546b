#include "realm.h"

#include <stdio.h>
#include <xxhash.h>

#include "harness.h"
#include "log.h"
#include "world_private.h"

#define STEP_US (TERRANE_TICK_US / REALM_STEPS_PER_TICK)
#define PATIENCE_STEPS (60 * TERRANE_TICK_HZ * REALM_STEPS_PER_TICK)
#define WALL_START_MS INT64_C(1800000000000)

int64_t realm_now_us(const realm *land) {
    return land->steps * STEP_US;
}

static int64_t wall_ms(void *context) {
    return WALL_START_MS + realm_now_us(context) / 1000;
}

static void fill_randomly(void *context, uint8_t *out, size_t size) {
    for (size_t i = 0; i < size; i++) {
        out[i] = (uint8_t)testing_next(&((realm *)context)->random);
    }
}

/* The bus */

static void bus_send(void *context, zone_number to, slice message) {
    const realm_zone *from = context;
    realm *land = from->of;
    realm_zone *target = &land->zones[to];
    land->digest = XXH64(message.data, message.size, land->digest + (uint64_t)land->steps);
    if (target->server != NULL && !target->is_cut_off && !from->is_cut_off &&
        !testing_chance(&land->random, land->bus_loss_percent)) {
        bus_message sent = {.due_step = land->steps + testing_between(&land->random, 0, land->bus_delay_steps)};
        buffer_append(&sent.bytes, message.data, message.size);
        array_push(&target->incoming, sent);
    }
}

static bool bus_receive(void *context, buffer *message_out) {
    realm_zone *self = context;
    if (self->incoming.count == 0 || self->incoming.items[0].due_step > self->of->steps) {
        return false;
    }
    buffer_free(message_out);
    *message_out = self->incoming.items[0].bytes;
    memmove(self->incoming.items, self->incoming.items + 1, --self->incoming.count * sizeof(bus_message));
    return true;
}

static void announce(realm *land, const realm_zone *from) {
    notice own = {.server_id = from->zone,
                  .zone = from->zone,
                  .content_version = from->known.settings->version,
                  .epoch = from->epoch,
                  .has_room = true,
                  .is_failing = world_disk_failure(game_world(from->server)) != NULL};
    snprintf(own.address.text, sizeof own.address.text, "zone:%d", from->zone);
    for (realm_zone *to = land->zones + 1; to <= land->zones + REALM_ZONES; to++) {
        if (to == from || (!to->is_cut_off && !from->is_cut_off)) {
            directory_note(&to->known, own);
        }
    }
}

/* Servers */

static void show_errors(void *context, log_level level, const char *line) {
    (void)context;
    if (getenv("CLUSTER_TRACE") != NULL || (level == LOG_LEVEL_ERROR && strstr(line, "no space left") == NULL)) {
        print_message("server: %s\n", line);
    }
}

content *realm_load_world(void) {
    problem_list mistakes = {0};
    content *base = content_load(CLUSTER_WORLD, &mistakes);
    if (mistakes.count > 0) {
        fail_msg("%s", mistakes.items[0].text);
    }
    return base;
}

void realm_start(realm *land, zone_number number) {
    realm_zone *self = &land->zones[number];
    problem_list mistakes = {0};
    if ((self->scripts = rules_create(land->base, &mistakes)) == NULL) {
        fail_msg("%s", mistakes.items[0].text);
    }
    game_def def = {.base = land->base,
                    .scripts = self->scripts,
                    .storage = fake_disk_interface(self->storage),
                    .packets = fake_network_transport(self->network),
                    .step_us = TERRANE_TICK_US,
                    .wall_us = wall_ms(land) * 1000,
                    .journal = {DAY_MS, 1000000},
                    .events = {DAY_MS, 1000000},
                    .max_players = NET_MAX_PLAYERS,
                    .key_file = land->key_file,
                    .system = {land, wall_ms, fill_randomly}};
    problem why;
    const border_def of_border = {number, ++self->epoch, &self->known, {self, bus_send, bus_receive}};
    if ((self->edge = border_create(&of_border, &def, &why)) == NULL ||
        (self->server = game_create(&def, &why)) == NULL) {
        fail_msg("%s", why.text);
    }
    border_start(self->edge, self->server);
    announce(land, self);
}

static void take_down(realm_zone *self) {
    fake_disk_finish_reads(self->storage);
    game_destroy(self->server);
    border_destroy(self->edge);
    rules_destroy(self->scripts);
    self->server = NULL;
    fake_disk_restart(self->storage);
    while (self->incoming.count > 0) {
        buffer_free(&self->incoming.items[--self->incoming.count].bytes);
    }
}

void realm_crash(realm *land, zone_number number) {
    fake_network_crash(land->zones[number].network);
    border_stop(land->zones[number].edge);
    take_down(&land->zones[number]);
}

void realm_stop(realm *land, zone_number number) {
    realm_zone *self = &land->zones[number];
    game_stop(self->server);
    border_stop(self->edge);
    REALM_AWAIT(land, game_is_stopped(self->server));
    take_down(self);
}

realm *realm_create(const content *base, uint64_t seed, const char *key_file) {
    log_redirect(show_errors, NULL);
    realm *land = memory_copy(&(realm){.base = base, .random.state = seed, .key_file = key_file}, sizeof *land);
    for (zone_number number = 1; number <= REALM_ZONES; number++) {
        land->zones[number] = (realm_zone){.of = land,
                                           .zone = number,
                                           .storage = fake_disk_create(testing_next(&land->random)),
                                           .network = fake_network_create(testing_next(&land->random)),
                                           .known.settings = content_get_settings(base)};
    }
    for (zone_number number = 1; number <= REALM_ZONES; number++) {
        realm_start(land, number);
    }
    return land;
}

/* Clients */

typedef struct realm_line {
    realm *of;
    terrane_client *client;
    zone_number first, aimed;
    client_link ways[2][REALM_ZONES + 1]; /* For each of its two connections, made when first needed. */
    zone_number connected[2];
    int current;
} realm_line;

static const client_link *way_of(const realm_line *line) {
    return &line->ways[line->current][line->connected[line->current]];
}

static void line_connect(void *context) {
    realm_line *line = context;
    client_link *way = &line->ways[line->current][line->aimed];
    if (way->context == NULL) {
        *way = fake_line_link(fake_network_add_line(line->of->zones[line->aimed].network));
    }
    fake_line_set_faults(way->context, line->of->line_faults);
    line->connected[line->current] = line->aimed;
    way->connect(way->context);
}

static void line_send(void *context, wire_channel channel, slice packet) {
    way_of(context)->send(way_of(context)->context, channel, packet);
}

static bool line_receive(void *context, link_event *event_out) {
    return way_of(context)->receive(way_of(context)->context, event_out);
}

static void line_disconnect(void *context) {
    way_of(context)->disconnect(way_of(context)->context);
}

static void line_random(void *context, uint8_t *out, size_t size) {
    fill_randomly(((realm_line *)context)->of, out, size);
}

static bool line_aim(void *context, const char *address) {
    realm_line *line = context;
    line->aimed = address != NULL ? (zone_number)(address[strlen("zone:")] - '0') : line->first;
    return true;
}

static void line_swap(void *context) {
    ((realm_line *)context)->current ^= 1;
}

terrane_client *realm_connect(realm *land, zone_number first, const char *account, terrane_client_callbacks callbacks) {
    realm_line *line = memory_copy(&(realm_line){.of = land, .first = first}, sizeof *line);
    token_claim claim = {.type = TOKEN_LOGIN, .expires_ms = wall_ms(land) + TOKEN_DEFAULT_LIFETIME_S * 1000};
    snprintf(claim.account, sizeof claim.account, "%s", account);
    fill_randomly(land, claim.id, sizeof claim.id);
    fill_randomly(land, claim.secret, sizeof claim.secret);
    const token sealed = token_seal(HARNESS_KEY, &claim);
    const token_text text = token_format(&sealed);
    terrane_client_def def = terrane_client_def_default();
    def.token = land->key_file != NULL ? text.text : NULL;
    def.account = land->key_file != NULL ? NULL : account;
    def.callbacks = callbacks;
    const client_link network = {.context = line,
                                 .connect = line_connect,
                                 .send = line_send,
                                 .receive = line_receive,
                                 .disconnect = line_disconnect,
                                 .random = line_random,
                                 .aim = line_aim,
                                 .swap = line_swap};
    assert_int_equal(client_create_on_link(&def, network, (uint32_t)testing_next(&land->random), &line->client),
                     TERRANE_OK);
    array_push(&land->lines, line);
    return line->client;
}

void realm_disconnect(realm *land, terrane_client *client) {
    size_t index = 0;
    while (land->lines.items[index]->client != client) {
        index++;
    }
    terrane_client_destroy(client);
    free(land->lines.items[index]);
    array_swap_remove(&land->lines, index);
}

void realm_destroy(realm *land) {
    while (land->lines.count > 0) {
        realm_disconnect(land, land->lines.items[0]->client);
    }
    for (realm_zone *each = land->zones + 1; each <= land->zones + REALM_ZONES; each++) {
        if (each->server != NULL) {
            realm_crash(land, each->zone);
        }
        fake_network_destroy(each->network);
        fake_disk_destroy(each->storage);
        directory_free(&each->known);
        array_free(&each->incoming);
    }
    array_free(&land->lines);
    json_decref(land->reply);
    free(land);
}

/* Running. The zones' ticks are out of phase, as real ones are. */

void realm_step(realm *land) {
    land->steps++;
    for (realm_zone *each = land->zones + 1; each <= land->zones + REALM_ZONES; each++) {
        fake_network_set_time(each->network, realm_now_us(land));
        directory_set_time(&each->known, realm_now_us(land) / 1000);
        if (each->server == NULL) {
            continue;
        }
        fake_disk_step(each->storage);
        game_poll(each->server);
        game_receive(each->server);
        if (land->steps % REALM_STEPS_PER_TICK == each->zone) {
            game_tick(each->server);
        }
        if (realm_now_us(land) / 1000 % DIRECTORY_NOTICE_MS == 0) {
            announce(land, each);
        }
    }
    for (size_t i = 0; i < land->lines.count; i++) {
        terrane_client_update(land->lines.items[i]->client, realm_now_us(land));
    }
    if (land->stepped != NULL) {
        land->stepped(land->context);
    }
}

void realm_run(realm *land, int ticks) {
    for (int step = 0; step < ticks * REALM_STEPS_PER_TICK; step++) {
        realm_step(land);
    }
}

void realm_wait_step(realm *land, int steps_waited, const char *condition) {
    if (steps_waited == PATIENCE_STEPS) {
        fail_msg("waited a minute for: %s", condition);
    }
    realm_step(land);
}

static void keep_reply(void *context, const json_t *reply) {
    ((realm *)context)->reply = json_deep_copy(reply);
}

const json_t *realm_try(realm *land, zone_number at, const char *format, ...) {
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    json_decref(land->reply);
    land->reply = NULL;
    admin_run(game_admin(land->zones[at].server), slice_of_text(line), keep_reply, land);
    REALM_AWAIT(land, land->reply != NULL);
    return land->reply;
}

const json_t *realm_expect_ok(const json_t *reply) {
    if (!json_is_true(json_object_get(reply, "ok"))) {
        fail_msg("refused: %s", json_string_value(json_object_get(reply, "error")));
    }
    return reply;
}

zone_number realm_keeper(const realm *land, terrane_id id) {
    zone_number keeper = 0;
    for (const realm_zone *each = land->zones + 1; each <= land->zones + REALM_ZONES; each++) {
        const object *thing = each->server != NULL ? id_map_get(&game_world(each->server)->cells.objects, id) : NULL;
        if (thing != NULL && thing->reflected_from == 0) {
            assert_int_equal(keeper, 0);
            keeper = each->zone;
        }
    }
    return keeper;
}
