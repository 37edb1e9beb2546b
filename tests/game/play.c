#include "play.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MAX_ARGUMENTS 8

play *play_begin(harness_def def) {
    play *at = memory_zeroed(1, sizeof(*at));
    def.time_scale = def.time_scale ? def.time_scale : HARNESS_TIME_STANDS_STILL;
    at->rig = harness_create(def);
    at->ann = play_join(at->rig, "ann");
    at->bob = play_join(at->rig, "bob");
    return at;
}

int play_setup(void **state) {
    *state = play_begin((harness_def){.seed = 1});
    return 0;
}

int play_teardown(void **state) {
    play *at = *state;
    harness_destroy(at->rig);
    free(at);
    return 0;
}

harness_client *play_join(harness *rig, const char *account) {
    terrane_client_def def = terrane_client_def_default();
    def.account = account;
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        def.radius_m[level] = TERRANE_CELL_M;
    }
    harness_client *who = harness_connect_as(rig, def);
    harness_await_view(rig, who);
    return who;
}

void play_restart_after_crash(play *at) {
    harness_crash(at->rig);
    harness_drop(at->rig, at->ann); /* Or it would repeat what was not answered. */
    harness_drop(at->rig, at->bob);
    harness_start(at->rig);
    at->ann = play_join(at->rig, "ann");
    at->bob = play_join(at->rig, "bob");
}

static char *with_double_quotes(const char *text) {
    char *copy = memory_copy_text(text);
    for (char *quote; (quote = strchr(copy, '\''));) {
        *quote = '"';
    }
    return copy;
}

/* Maps, text and numbers. The result is a copy. */
static terrane_value value_from_json(json_t *json) {
    if (json_is_string(json)) {
        return terrane_value_copy(terrane_text(json_string_value(json)));
    }
    if (json_is_number(json)) {
        return json_is_real(json) ? terrane_number(json_real_value(json)) : terrane_integer(json_integer_value(json));
    }
    assert_true(json_is_object(json) && json_object_size(json) <= MAX_ARGUMENTS);
    terrane_value pairs[2 * MAX_ARGUMENTS];
    uint32_t filled = 0;
    for (void *pair = json_object_iter(json); pair; pair = json_object_iter_next(json, pair)) {
        pairs[filled++] = terrane_text(json_object_iter_key(pair));
        pairs[filled++] = value_from_json(json_object_iter_value(pair));
    }
    const terrane_value map = terrane_value_copy(terrane_map(pairs, filled / 2));
    for (uint32_t i = 1; i < filled; i += 2) {
        terrane_value_free(&pairs[i]);
    }
    return map;
}

uint32_t play_send(harness_client *who, terrane_action action, const char *arguments) {
    char *text = with_double_quotes(arguments ? arguments : "{}");
    json_t *json = json_loads(text, 0, NULL);
    action.arguments = value_from_json(json);
    uint32_t request = 0;
    assert_int_equal(terrane_client_act(who->client, &action, &request), TERRANE_OK);
    terrane_value_free(&action.arguments);
    json_decref(json);
    free(text);
    return request;
}

terrane_reply play_await(harness *rig, const harness_client *who, uint32_t request) {
    HARNESS_AWAIT(rig, harness_find_reply(who, request));
    harness_run(rig, 1); /* So that the others have heard of it too. */
    return *harness_find_reply(who, request);
}

static terrane_value expect_done(const char *name, terrane_reply reply) {
    if (reply.outcome != TERRANE_DONE) {
        fail_msg("%s: %s", name, reply.result.as.text);
    }
    return reply.result;
}

terrane_value play_do(harness *rig, harness_client *who, const char *name, terrane_id target, const char *arguments) {
    const uint32_t request = play_send(who, (terrane_action){.name = name, .target = target}, arguments);
    return expect_done(name, play_await(rig, who, request));
}

const char *play_refused(harness *rig, harness_client *who, const char *name, terrane_id target,
                         const char *arguments) {
    const uint32_t request = play_send(who, (terrane_action){.name = name, .target = target}, arguments);
    const terrane_reply reply = play_await(rig, who, request);
    assert_int_equal(reply.outcome, TERRANE_REFUSED);
    return reply.result.as.text;
}

terrane_reply play_try_build(harness *rig, harness_client *who, const char *kind_name, int east_m) {
    char arguments[64];
    snprintf(arguments, sizeof arguments, "{'kind':'%s'}", kind_name);
    const terrane_position site = terrane_position_add(terrane_client_player(who->client).confirmed.position,
                                                       (terrane_vector){.x = east_m * TERRANE_UNITS_PER_M});
    const terrane_action build = {.name = "build", .has_pose = true, .position = site};
    return play_await(rig, who, play_send(who, build, arguments));
}

terrane_id play_build(harness *rig, harness_client *who, const char *kind_name, int east_m) {
    return (terrane_id)expect_done(kind_name, play_try_build(rig, who, kind_name, east_m)).as.integer;
}

void play_fill(harness *rig, terrane_id holder, const char *prop_name, const char *stacks) {
    char *text = with_double_quotes(stacks);
    harness_admin(rig, "set %" PRIu64 " %s=%s", holder, prop_name, text);
    harness_run(rig, 1);
    free(text);
}

bool play_exists(harness *rig, terrane_id id) {
    return json_is_true(json_object_get(harness_try_admin(rig, "object %" PRIu64, id), "ok"));
}

const json_t *play_props(harness *rig, terrane_id id) {
    return json_object_get(json_object_get(harness_admin(rig, "object %" PRIu64, id), "object"), "props");
}

static void append_stack(stock *list, int64_t count, const char *kind_name) {
    const size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%" PRId64 " %s", used ? ", " : "", count, kind_name);
}

stock play_stored(harness *rig, terrane_id holder) {
    const json_t *props = play_props(rig, holder), *inventory = json_object_get(props, "inventory");
    const json_t *stacks = inventory ? inventory : json_object_get(props, "items");
    assert_true(json_is_array(stacks));
    stock list = {""};
    for (size_t i = 0; i < json_array_size(stacks); i++) {
        const json_t *stack = json_array_get(stacks, i);
        append_stack(&list, json_integer_value(json_object_get(stack, "count")),
                     json_string_value(json_object_get(stack, "kind")));
    }
    return list;
}

stock play_seen(const harness_client *who, terrane_id holder) {
    const terrane_value inventory = harness_prop(who, holder, "inventory");
    const terrane_value stacks = inventory.type == TERRANE_LIST ? inventory : harness_prop(who, holder, "items");
    if (stacks.type == TERRANE_NIL) {
        return (stock){"hidden"};
    }
    stock list = {""};
    for (uint32_t i = 0; i < stacks.count; i++) {
        append_stack(&list, terrane_value_get(stacks.as.items[i], "count").as.integer,
                     terrane_value_get(stacks.as.items[i], "kind").as.text);
    }
    return list;
}
