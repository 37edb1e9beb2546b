/* Replays what the first release's client and server said to each other, against today's server and today's client.
 * `conversation_test FILE` records the same visit anew, for a later release. */
#include <string.h>

#include "conversation.h"
#include "traffic.h"
#include "wire/snapshot.h"

#define RECORDED TESTING_SOURCE_DIR "/tests/release/0.1/conversation.txt"
#define VISIT_TICKS 110
#define VISIT_STEPS (VISIT_TICKS * HARNESS_STEPS_PER_TICK)
#define STEP_US (TERRANE_TICK_US / HARNESS_STEPS_PER_TICK)
#define METRES(count) ((count)*TERRANE_UNITS_PER_M)

/* A client whose link either writes down all that crosses `line`, or has no line and plays the server's part back. */
typedef struct {
    terrane_client *client;
    client_link line;
    conversation talk;
    size_t played;
    bool has_dialled;
    int step;
    terrane_position start;
    ARRAY(terrane_outcome) outcomes;
    terrane_id built;
    int chats;
} visit;

static void dial(void *context) {
    visit *v = context;
    v->has_dialled = true;
    if (v->line.context) {
        v->line.connect(v->line.context);
    }
}

static void say(void *context, wire_channel channel, slice packet) {
    visit *v = context;
    if (v->line.context) {
        conversation_add(&v->talk, v->step, true, channel, packet);
        v->line.send(v->line.context, channel, packet);
    }
}

static bool hear_live(void *context, link_event *event_out) {
    visit *v = context;
    const bool heard = v->line.receive(v->line.context, event_out);
    if (heard && event_out->type == LINK_PACKET) {
        conversation_add(&v->talk, v->step, false, event_out->channel, event_out->packet);
    }
    return heard;
}

static bool hear_recorded(void *context, link_event *event_out) {
    visit *v = context;
    if (v->has_dialled) {
        v->has_dialled = false;
        *event_out = (link_event){.type = LINK_CONNECTED};
        return true;
    }
    while (v->played < v->talk.count && v->talk.items[v->played].step <= v->step) {
        const utterance *said = &v->talk.items[v->played++];
        if (!said->from_client) {
            *event_out = (link_event){LINK_PACKET, buffer_slice(&said->packet), 0, said->channel};
            return true;
        }
    }
    return false;
}

static void hang_up(void *context) {
    (void)context;
}

static void note_reply(void *context, const terrane_reply *reply) {
    visit *v = context;
    array_push(&v->outcomes, reply->outcome);
    if (v->outcomes.count == 1) {
        v->built = (terrane_id)reply->result.as.integer;
    }
}

static void note_event(void *context, const char *name, terrane_value data) {
    (void)data;
    ((visit *)context)->chats += strcmp(name, "chat") == 0;
}

static void begin_visit(visit *v) {
    terrane_client_def def = terrane_client_def_default();
    def.account = "ann";
    def.radius_m[0] = def.radius_m[1] = def.radius_m[2] = 1;
    def.cache_bytes = 1 << 20;
    def.callbacks = (terrane_client_callbacks){.context = v, .replied = note_reply, .event = note_event};
    const client_link link = {.context = v,
                              .connect = dial,
                              .send = say,
                              .receive = v->line.context ? hear_live : hear_recorded,
                              .disconnect = hang_up};
    assert_int_equal(client_create_on_link(&def, link, 7, &v->client), TERRANE_OK);
}

static void end_visit(visit *v) {
    terrane_client_destroy(v->client);
    conversation_free(&v->talk);
    array_free(&v->outcomes);
}

static void act(const visit *v, const char *name, terrane_id target, const char *key, const char *text, int east_m) {
    const terrane_value pair[] = {terrane_text(key), terrane_text(text)};
    const terrane_action action = {.name = name,
                                   .target = target,
                                   .arguments = terrane_map(pair, 1),
                                   .position = terrane_position_add(v->start, (terrane_vector){.x = METRES(east_m)}),
                                   .has_pose = true};
    assert_int_equal(terrane_client_act(v->client, &action, NULL), TERRANE_OK);
}

/* It builds a crate and destroys it, builds a tower, levels ground, chats, asks for nonsense, and walks 2 m south. */
static void take_step(visit *v) {
    terrane_client_update(v->client, ++v->step * STEP_US);
    const int tick = v->step % HARNESS_STEPS_PER_TICK == 0 ? v->step / HARNESS_STEPS_PER_TICK : 0;
    if (tick == 40) {
        v->start = terrane_client_player(v->client).confirmed.position;
        act(v, "build", 0, "kind", "crate", 3);
    } else if (tick == 45) {
        act(v, "destroy", v->built, "kind", "crate", 3);
        act(v, "build", 0, "kind", "tower", -12);
        act(v, "level", 0, "kind", "none", 20);
        act(v, "say", 0, "text", "hello", 0);
        act(v, "nonsense", 0, "text", "hello", 0);
    } else if (tick >= 60 && tick < 76) {
        assert_int_equal(terrane_client_move(v->client, (terrane_input){.z_units = METRES(1) / 8}), TERRANE_OK);
    }
}

static void assert_visit_went_well(const visit *v) {
    const terrane_outcome expected[] = {TERRANE_DONE, TERRANE_DONE, TERRANE_DONE,
                                        TERRANE_DONE, TERRANE_DONE, TERRANE_REFUSED};
    assert_int_equal(terrane_client_state(v->client), TERRANE_PLAYING);
    assert_int_equal(terrane_client_missing_tiles(v->client), 0);
    assert_int_equal(v->outcomes.count, COUNT_OF(expected));
    assert_memory_equal(v->outcomes.items, expected, sizeof expected);
    assert_int_equal(v->chats, 1);
    assert_null(terrane_client_object(v->client, v->built));
    const terrane_object *tower = terrane_client_nearest(v->client, "tower", v->start);
    assert_int_equal(terrane_position_subtract(tower->position, v->start).x, METRES(-12));
    const terrane_vector walked =
        terrane_position_subtract(terrane_client_player(v->client).confirmed.position, v->start);
    assert_true(walked.x == 0 && walked.z == METRES(2));
    assert_int_equal(terrane_client_stats(v->client).corrections, 0);
}

static void record(const char *path) {
    harness *rig = harness_create((harness_def){0});
    visit v = {.line = fake_line_link(fake_network_add_line(harness_network(rig)))};
    begin_visit(&v);
    while (v.step < VISIT_STEPS) {
        harness_step(rig);
        take_step(&v);
    }
    assert_visit_went_well(&v);
    conversation_write(&v.talk, path);
    end_visit(&v);
    harness_destroy(rig);
}

static void todays_client_follows_the_released_server(void **state) {
    (void)state;
    visit v = {.talk = conversation_read(RECORDED)};
    begin_visit(&v);
    while (v.step < VISIT_STEPS) {
        take_step(&v);
    }
    assert_visit_went_well(&v);
    end_visit(&v);
}

/* What a client can rely on, whatever else a later server adds or reorders. */
typedef struct {
    bool has_type[WIRE_TYPES_END];
    buffer replies;
    terrane_position last_position;
} gist;

static void note_gist(void *context, wire_channel channel, slice packet) {
    (void)channel;
    gist *heard = context;
    unpacker reader = {0};
    while (packet.size > 0) {
        const slice bytes = unpack_split(&packet);
        wire_server_message message;
        assert_true(wire_decode_server(&reader, bytes, &message));
        heard->has_type[message.type] = true;
        if (message.type == WIRE_REPLY) {
            wire_reply reply = message.as.reply;
            reply.result = reply.ok ? reply.result : terrane_text("the words of a refusal may change");
            wire_encode_reply(&heard->replies, &reply);
        } else if (message.type == WIRE_SNAPSHOT) {
            heard->last_position = message.as.snapshot.state.body.position;
        }
        wire_server_message_free(&message);
    }
    unpacker_free(&reader);
}

static void todays_server_answers_the_released_client_as_before(void **state) {
    (void)state;
    conversation talk = conversation_read(RECORDED);
    harness *rig = harness_create((harness_def){0});
    raw_client raw;
    raw_connect(rig, &raw);
    gist then = {0}, now = {0};
    fake_line_set_tap(raw.line, note_gist, &now);
    int step = 0;
    for (size_t i = 0; i < talk.count; i++) {
        const utterance *said = &talk.items[i];
        for (; step < said->step; step++) {
            harness_step(rig);
            raw_receive(&raw);
        }
        if (said->from_client) {
            raw.link.send(raw.link.context, said->channel, buffer_slice(&said->packet));
        } else {
            note_gist(&then, said->channel, buffer_slice(&said->packet));
        }
    }
    assert_false(raw.closed);
    for (size_t type = 0; type < WIRE_TYPES_END; type++) {
        assert_true(now.has_type[type] || !then.has_type[type]);
    }
    assert_true(then.replies.size > 0 && slice_equal(buffer_slice(&now.replies), buffer_slice(&then.replies)));
    assert_true(terrane_position_equal(now.last_position, then.last_position));
    raw_free(&raw);
    harness_destroy(rig);
    buffer_free(&then.replies);
    buffer_free(&now.replies);
    conversation_free(&talk);
}

int main(int argc, char **argv) {
    if (argc == 2) {
        record(argv[1]);
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(todays_client_follows_the_released_server),
        cmocka_unit_test(todays_server_answers_the_released_client_as_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
