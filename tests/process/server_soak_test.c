/* Clients come, walk, act and go, over paths that lose a tenth of the datagrams. For a longer run, set SOAK_SECONDS. */
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "access/token.h"
#include "admin_view.h"
#include "relay.h"
#include "support/integer.h"
#include "support/memory.h"

#define DEFAULT_SECONDS 8
#define SETTLED_SECONDS 600 /* A shorter run is still filling its caches, so its memory is only reported. */
#define MAX_VISITORS 24
#define LOSS_PERCENT 10
#define MAX_GROWTH_PERCENT 5
#define SAMPLES 120
#define FRAME_US 20000
#define ROAMING_M 40
#define STEP_UNITS (TERRANE_UNITS_PER_M / 4)

/* Region corners, so that all roaming crosses borders. */
static const int sites_m[][2] = {{0, 0}, {-2048, 2048}, {4096, -2048}};

typedef struct soak soak;

typedef struct {
    soak *run;
    char account[24];
    terrane_client *client; /* NULL while away. */
    relay path;
    int64_t comes_or_goes_ms, acts_ms;
    terrane_input input;
    terrane_id crate; /* The one that it has built. */
    int site;
} visitor;

struct soak {
    server_process *server;
    testing_random random;
    relay_weather weather;
    visitor visitors[MAX_VISITORS];
    int visitor_count;
    int64_t longest_stay_ms, commands_unanswered;
    int64_t joins, actions_done, reconnects;
    int64_t memory_bytes[SAMPLES], descriptors;
};

static void on_reply(void *context, const terrane_reply *reply) {
    visitor *who = context;
    who->run->actions_done += reply->outcome == TERRANE_DONE;
    if (reply->outcome == TERRANE_DONE && reply->result.type == TERRANE_INTEGER) {
        who->crate = (terrane_id)reply->result.as.integer;
    }
}

static void come(soak *run, visitor *who) {
    who->path = relay_open(run->server->address);
    terrane_client_def def = terrane_client_def_default();
    def.address = who->path.address;
    const token_text issued = token_issue(PROCESS_KEY, who->account, TOKEN_DEFAULT_LIFETIME_S);
    def.token = issued.text;
    def.timeout_ms = PROCESS_PATIENCE_MS / 2;
    def.callbacks = (terrane_client_callbacks){.context = who, .replied = on_reply};
    assert_int_equal(terrane_client_create(&def, &who->client), TERRANE_OK);
    who->comes_or_goes_ms = process_now_ms() + testing_between(&run->random, 0, run->longest_stay_ms);
    who->site = -1;
    run->joins++;
}

/* One in four vanishes without a goodbye. */
static void go(soak *run, visitor *who) {
    run->reconnects += (int64_t)terrane_client_stats(who->client).reconnects;
    terrane_client_destroy(who->client);
    if (testing_chance(&run->random, 75)) {
        relay_pump(&who->path, &run->weather);
    }
    relay_close(&who->path);
    who->client = NULL;
    who->comes_or_goes_ms = process_now_ms() + testing_between(&run->random, 0, run->longest_stay_ms / 6);
}

/* The operator's replies are not waited for, which would hold up every client. */
#define command(run, ...) ((run)->commands_unanswered++, server_send((run)->server, __VA_ARGS__))

static void take_replies(soak *run, int timeout_ms) {
    while (run->commands_unanswered > 0 && server_receive(run->server, timeout_ms) != NULL) {
        run->commands_unanswered--;
    }
}

/* The first of them goes where nobody has been, so that cells and tiles keep coming and going. */
static void travel(soak *run, visitor *who) {
    who->site = (int)testing_between(&run->random, 0, COUNT_OF(sites_m) - 1);
    const int64_t reach_m = who == run->visitors ? 1000000 : 10;
    command(run, "set %s inventory=[{\"kind\":\"wood\",\"count\":1000}]", who->account);
    command(run, "teleport %s %" PRId64 " ground %" PRId64, who->account,
            sites_m[who->site][0] + testing_between(&run->random, -reach_m, reach_m),
            sites_m[who->site][1] + testing_between(&run->random, -reach_m, reach_m));
}

static int32_t step_about(soak *run, int64_t from_site_units) {
    if (llabs(from_site_units) > ROAMING_M * TERRANE_UNITS_PER_M) {
        return from_site_units > 0 ? -STEP_UNITS : STEP_UNITS;
    }
    return (int32_t)testing_between(&run->random, -STEP_UNITS, STEP_UNITS);
}

/* Each has one crate at a time, so that the world itself does not grow. */
static void act(soak *run, visitor *who, terrane_position here) {
    const terrane_value crate[] = {terrane_text("kind"), terrane_text("crate")};
    const terrane_value wood[] = {terrane_text("item"), terrane_text("wood"), terrane_text("count"),
                                  terrane_integer(1)};
    const terrane_value terms[] = {terrane_text("give"), terrane_map(wood, 2), terrane_text("want"),
                                   terrane_map(wood, 2)};
    const terrane_object *other = terrane_client_nearest(who->client, "player", here);
    const terrane_object *grass = terrane_client_nearest(who->client, "grass", here);
    const terrane_position aside = terrane_position_add(here, (terrane_vector){.x = 2 * TERRANE_UNITS_PER_M});
    const terrane_action actions[] = {
        {.name = "build", .has_pose = true, .position = aside, .arguments = terrane_map(crate, 1)},
        {.name = "move", .target = who->crate, .has_pose = true, .position = aside},
        {.name = "offer", .target = other != NULL ? other->id : 0, .arguments = terrane_map(terms, 2)},
        {.name = "accept", .target = other != NULL ? other->id : 0, .arguments = terrane_map(terms, 2)},
        {.name = "trample", .target = grass != NULL ? grass->id : 0},
        {.name = "holdings"},
    };
    const int64_t choice = testing_between(&run->random, 0, COUNT_OF(actions) - 1);
    if (choice == 0 && who->crate != 0) {
        command(run, "destroy %" PRIu64, who->crate);
        who->crate = 0;
    } else {
        const terrane_status status = terrane_client_act(who->client, &actions[choice], NULL);
        assert_true(status == TERRANE_OK || status == TERRANE_ERR_BUSY);
    }
}

static void play(soak *run, visitor *who) {
    if (who->site < 0) {
        travel(run, who);
    }
    if (process_now_ms() >= who->acts_ms) {
        const terrane_position here = terrane_client_player(who->client).confirmed.position;
        const terrane_vector units = terrane_position_units(here);
        who->input = (terrane_input){.x_units = step_about(run, units.x - sites_m[who->site][0] * TERRANE_UNITS_PER_M),
                                     .z_units = step_about(run, units.z - sites_m[who->site][1] * TERRANE_UNITS_PER_M),
                                     .yaw = (uint16_t)testing_next(&run->random)};
        act(run, who, here);
        who->acts_ms = process_now_ms() + testing_between(&run->random, 500, 1500);
    }
    for (uint32_t due = terrane_client_inputs_due(who->client); due > 0; due--) {
        terrane_client_move(who->client, who->input);
    }
}

static void update(soak *run, visitor *who) {
    relay_pump(&who->path, &run->weather);
    terrane_client_update(who->client, terrane_now_us());
    relay_pump(&who->path, &run->weather);
    if (terrane_client_state(who->client) == TERRANE_CLOSED) {
        fail_msg("%s was shut out: %s", who->account, terrane_client_reason_text(who->client));
    }
}

static void run_frame(soak *run, bool lively) {
    for (visitor *who = run->visitors; who < run->visitors + run->visitor_count; who++) {
        if (lively && process_now_ms() >= who->comes_or_goes_ms) {
            (who->client != NULL ? go : come)(run, who);
        }
        if (who->client != NULL) {
            update(run, who);
        }
        if (lively && who->client != NULL && terrane_client_state(who->client) == TERRANE_PLAYING) {
            play(run, who);
        }
    }
    take_replies(run, 0);
    process_sleep_us(FRAME_US);
}

static int64_t count_descriptors(pid_t pid) {
    char path[32];
    snprintf(path, sizeof(path), "/proc/%d/fd", pid);
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, NULL);
    assert_true(count > 2);
    for (int i = 0; i < count; i++) {
        free(entries[i]);
    }
    free((void *)entries);
    return count - 2; /* Without . and .. */
}

static void take_sample(soak *run, int index) {
    take_replies(run, PROCESS_PATIENCE_MS);
    run->memory_bytes[index] = (int64_t)server_status(run->server, "rss_anon_bytes");
    /* It opens a file now and then, to read its own memory use. One that is still open a moment later has leaked. */
    if (count_descriptors(run->server->pid) != run->descriptors) {
        process_sleep_us(FRAME_US);
        assert_int_equal(count_descriptors(run->server->pid), run->descriptors);
    }
}

static int compare_amounts(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static void check_memory(soak *run, int64_t seconds) {
    int64_t medians_kib[4];
    for (size_t quarter = 0; quarter < 4; quarter++) {
        int64_t *samples = run->memory_bytes + quarter * SAMPLES / 4;
        qsort(samples, SAMPLES / 4, sizeof(*samples), compare_amounts);
        medians_kib[quarter] = samples[SAMPLES / 8] / 1024;
    }
    print_message("median RssAnon by quarter: %" PRId64 ", %" PRId64 ", %" PRId64 " and %" PRId64 " KiB; %" PRId64
                  " file descriptors throughout\n",
                  medians_kib[0], medians_kib[1], medians_kib[2], medians_kib[3], run->descriptors);
    if (seconds >= SETTLED_SECONDS) {
        assert_in_range(medians_kib[3], 1, medians_kib[1] * (100 + MAX_GROWTH_PERCENT) / 100);
    }
}

/* What walks by itself is never in one place for long enough to be compared. */
static void remove_creatures(soak *run, const visitor *who) {
    size_t cursor = 0;
    for (const terrane_object *seen; (seen = terrane_client_next_object(who->client, &cursor)) != NULL;) {
        if (strcmp(seen->kind->name, "wolf") == 0 || strcmp(seen->kind->name, "merchant") == 0) {
            command(run, "destroy %" PRIu64, seen->id);
        }
    }
    take_replies(run, PROCESS_PATIENCE_MS);
}

/* The paths stay as bad as they were. */
static size_t await_true_view(soak *run, const visitor *who) {
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    for (;;) {
        for (int frame = 0; frame < 10; frame++) {
            run_frame(run, false);
        }
        remove_creatures(run, who);
        const view_difference difference = admin_view_compare(run->server, who->client);
        if (difference.text[0] == '\0') {
            return terrane_client_object_count(who->client);
        }
        if (process_now_ms() > deadline_ms) {
            fail_msg("the view of %s stays wrong: %s", who->account, difference.text);
        }
    }
}

static void check_views_and_leave(soak *run) {
    size_t views = 0, objects = 0;
    for (visitor *who = run->visitors; who < run->visitors + run->visitor_count; who++) {
        if (who->client == NULL) {
            come(run, who);
        }
    }
    for (visitor *who = run->visitors; who < run->visitors + run->visitor_count; who++, views++) {
        objects += await_true_view(run, who);
    }
    assert_int_equal(server_status(run->server, "players"), views);
    for (visitor *who = run->visitors; who < run->visitors + run->visitor_count; who++) {
        go(run, who);
    }
    print_message("%zu views with %zu objects equal the server's\n", views, objects);
}

static void memory_and_descriptors_stay_flat_and_views_end_true(void **state) {
    const char *wanted = getenv("SOAK_SECONDS");
    const int64_t seconds = wanted != NULL ? strtol(wanted, NULL, 10) : DEFAULT_SECONDS;
    assert_true(seconds > 0);
    soak run = {.server = *state,
                .random.state = 1,
                .weather = {.random.state = 2, .loss_percent = LOSS_PERCENT},
                .visitor_count = (int)integer_clamp(seconds / 2, 1, MAX_VISITORS),
                .longest_stay_ms = integer_min(seconds, 60) * 1000};
    for (int i = 0; i < run.visitor_count; i++) {
        run.visitors[i].run = &run;
        snprintf(run.visitors[i].account, sizeof(run.visitors[i].account), "visitor-%d", i);
    }
    server_require_tokens(run.server);
    server_start(run.server, NULL);
    run.descriptors = count_descriptors(run.server->pid);
    const int64_t start_ms = process_now_ms();
    for (int sample = 0; sample < SAMPLES; sample++) {
        do {
            run_frame(&run, true);
        } while (process_now_ms() < start_ms + seconds * 1000 * (sample + 1) / SAMPLES);
        take_sample(&run, sample);
    }
    check_views_and_leave(&run);
    print_message("%" PRId64 " s: %" PRId64 " joins, %" PRId64 " reconnects, %" PRId64 " actions done, %" PRIu64
                  " of %" PRIu64 " datagrams lost\n",
                  seconds, run.joins, run.reconnects, run.actions_done, run.weather.lost,
                  run.weather.lost + run.weather.passed);
    check_memory(&run, seconds);
    server_stop(run.server);
}

int main(void) {
    const struct CMUnitTest tests[] = {SERVER_TEST(memory_and_descriptors_stay_flat_and_views_end_true)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
