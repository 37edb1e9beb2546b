/* What a server sends, as a sequence of packets into the real client library. Each must survive a round trip if it
 * decodes. What the client accepts is then used as a game would: to predict, to act, to query and to mesh. */
#include <math.h>

#include "islet.h"

#define MAX_MESHED_TILES 4
#define CACHE_BYTES 65536
#define LONGEST_PAUSE_US 5000000 /* Before a client dials again. */

typedef enum { TAG_PACKET, TAG_PACKET_THEN_PLAY, TAG_CUT, TAG_SAVED_CACHE, TAG_COUNT } tag;

/* Round trips */

static void encode(const wire_server_message *message, buffer *out) {
    if (message->type == WIRE_WELCOME) {
        wire_encode_welcome(out, &message->as.welcome);
    } else if (message->type == WIRE_REFUSE) {
        wire_encode_refuse(out, &message->as.refuse);
    } else if (message->type == WIRE_CLOCK) {
        wire_encode_clock(out, &message->as.clock);
    } else if (message->type == WIRE_SELF) {
        wire_encode_self(out, &message->as.self);
    } else if (message->type == WIRE_REPLY) {
        wire_encode_reply(out, &message->as.reply);
    } else if (message->type == WIRE_EVENT) {
        wire_encode_event(out, &message->as.event);
    } else if (message->type == WIRE_OBJECT) {
        wire_encode_object(out, &message->as.object);
    } else if (message->type == WIRE_GROUND) {
        wire_encode_ground(out, message->as.ground);
    } else if (message->type == WIRE_FAR) {
        wire_encode_far(out, &message->as.far);
    } else if (message->type == WIRE_HEIGHTS) {
        wire_encode_heights(out, &message->as.heights);
    } else if (message->type == WIRE_OFFER) {
        wire_encode_offer(out, &message->as.offer);
    } else if (message->type == WIRE_CHALLENGE) {
        wire_encode_challenge(out, message->as.challenge);
    } else if (message->type == WIRE_TICKET) {
        wire_encode_ticket(out, &message->as.ticket);
    }
}

static bool recode(slice packet, buffer *out) {
    unpacker reader = {0};
    wire_server_message message;
    const bool sound = wire_decode_server(&reader, packet, &message);
    if (sound) {
        encode(&message, out);
        wire_server_message_free(&message);
    }
    unpacker_free(&reader);
    return sound;
}

static void check_round_trip(slice packet) {
    buffer first = {0}, second = {0};
    if (recode(packet, &first) && first.size > 0) {
        assert_true(recode(buffer_slice(&first), &second));
        fuzz_assert_same(buffer_slice(&first), buffer_slice(&second));
    }
    buffer_free(&first);
    buffer_free(&second);
}

/* The link */

typedef struct {
    terrane_client *client;
    int64_t now_us;
    bool dialled, waiting;
    link_event next;
    int64_t objects, unanswered; /* As the callbacks tell. */
} visit;

static void dial(void *context) {
    ((visit *)context)->dialled = true;
}

static void hang_up(void *context) {
    ((visit *)context)->dialled = false;
}

static void check_sent(void *context, wire_channel channel, slice packet) {
    (void)context, (void)channel;
    unpacker reader = {0};
    wire_client_message message;
    const char *fault = NULL;
    if (!wire_decode_client(&reader, packet, &message, &fault)) {
        fail_msg("the client sent a malformed message: %s", fault);
    }
    wire_client_message_free(&message);
    unpacker_free(&reader);
}

static bool receive(void *context, link_event *event_out) {
    visit *at = context;
    const bool has_event = at->dialled || at->waiting;
    *event_out = at->dialled ? (link_event){.type = LINK_CONNECTED} : at->next;
    at->waiting &= at->dialled;
    at->dialled = false;
    return has_event;
}

static void deliver(visit *at, link_event event, int64_t then_us) {
    at->next = event;
    at->waiting = true;
    terrane_client_update(at->client, at->now_us);
    at->waiting = false;
    at->now_us += then_us;
}

/* The game */

static void object_added(void *context, const terrane_object *thing) {
    assert_non_null(thing->kind);
    ((visit *)context)->objects++;
}

static void object_removed(void *context, const terrane_object *thing) {
    assert_non_null(thing->kind);
    assert_true(((visit *)context)->objects-- > 0);
}

static void replied(void *context, const terrane_reply *reply) {
    assert_true(value_is_sound(reply->result));
    assert_true(((visit *)context)->unanswered-- > 0);
}

static void look_at_objects(const visit *at) {
    size_t cursor = 0;
    int64_t count = 0;
    for (const terrane_object *thing; (thing = terrane_client_next_object(at->client, &cursor)) != NULL; count++) {
        assert_ptr_equal(terrane_client_object(at->client, thing->id), thing);
        float local[3];
        terrane_client_local(at->client, terrane_client_pose(at->client, thing).position, local);
        assert_true(isfinite(local[0] + local[1] + local[2]));
        terrane_client_draws(at->client, thing);
        for (uint32_t i = 0; i < thing->kind->prop_count; i++) {
            assert_true(value_is_sound(terrane_client_prop(at->client, thing, thing->kind->props[i].name)));
        }
    }
    assert_int_equal(count, at->objects);
    assert_int_equal(count, terrane_client_object_count(at->client));
}

static void play(visit *at) {
    assert_in_range(terrane_client_inputs_due(at->client), 0, 5);
    terrane_client_move(at->client, (terrane_input){.x_units = TERRANE_UNITS_PER_M, .z_units = 999, .jump = true});
    at->unanswered += terrane_client_act(at->client, &(terrane_action){.name = "keep"}, NULL) == TERRANE_OK;
    assert_in_range(terrane_client_player(at->client).pending_inputs, 0, TERRANE_MAX_PENDING_INPUTS);
    terrane_client_world_time_us(at->client);
    look_at_objects(at);
}

static void check_mesh(terrane_mesh mesh) {
    bool sound = mesh.index_count % 3 == 0;
    for (uint32_t i = 0; i < mesh.index_count; i++) {
        sound &= mesh.indices[i] < mesh.vertex_count;
    }
    for (uint32_t i = 0; i < 3 * mesh.vertex_count; i++) {
        sound &= isfinite(mesh.positions[i]) && fabsf(mesh.normals[i]) <= 1.001F;
    }
    assert_true(sound);
    terrane_mesh_free(&mesh);
}

static void draw(const terrane_client *client) {
    const terrane_world *world_seen = terrane_client_world(client);
    size_t cursor = 0;
    terrane_drawn_tile drawn;
    for (int i = 0; i < MAX_MESHED_TILES && terrane_client_next_drawn(client, &cursor, &drawn); i++) {
        const terrane_lineage lineage = terrane_client_lineage(client, drawn.tile);
        const terrane_ground *ground = lineage.grounds[drawn.tile.level];
        terrane_far_list objects = terrane_client_far_objects(client, drawn.tile);
        check_mesh(terrane_mesh_terrain(&lineage, drawn.layout));
        check_mesh(terrane_mesh_water(ground, drawn.layout, lineage.sea_level_units));
        check_mesh(terrane_mesh_objects(ground, drawn.layout, &objects, world_seen->kinds, world_seen->kind_count));
        terrane_far_list_free(&objects);
    }
}

static void look_around(const terrane_client *client) {
    const terrane_position here = terrane_client_player(client).predicted.position;
    const terrane_object *nearest = terrane_client_nearest(client, NULL, here);
    const terrane_scene scene = terrane_client_scene(client);
    const terrane_skyline skyline = terrane_client_skyline(client);
    terrane_scene_ray(&scene, here, nearest ? nearest->position : here, 0, &(terrane_hit){0});
    terrane_sky_visibility(&skyline, here, &(uint8_t){0});
    terrane_client_missing_tiles(client);
}

static buffer save_cache(const terrane_client *client) {
    buffer saved = {0};
    const size_t size = terrane_client_save_cache(client, NULL, 0);
    assert_in_range(size, 1, CACHE_BYTES + 1);
    assert_int_equal(terrane_client_save_cache(client, buffer_extend(&saved, size), size), size);
    return saved;
}

void fuzz_setup(void) {
}

static void take_frame(visit *at, frame next) {
    const tag type = next.tag % TAG_COUNT;
    if (type == TAG_SAVED_CACHE) {
        terrane_client_restore_cache(at->client, next.data.data, next.data.size);
    } else if (type == TAG_CUT) {
        deliver(at, (link_event){.type = LINK_CLOSED}, LONGEST_PAUSE_US);
    } else {
        check_round_trip(next.data);
        deliver(at, (link_event){.type = LINK_PACKET, .packet = next.data}, type == TAG_PACKET ? 0 : TERRANE_TICK_US);
    }
    if (type == TAG_PACKET_THEN_PLAY) {
        play(at);
    }
}

void fuzz_run(const frame *frames, size_t count) {
    visit at = {0};
    terrane_client_def def = terrane_client_def_default();
    def.account = "bob";
    def.cache_bytes = CACHE_BYTES;
    def.callbacks = (terrane_client_callbacks){
        .context = &at, .object_added = object_added, .object_removed = object_removed, .replied = replied};
    const client_link link = {
        .context = &at, .connect = dial, .send = check_sent, .receive = receive, .disconnect = hang_up};
    assert_int_equal(client_create_on_link(&def, link, 1, &at.client), TERRANE_OK);
    for (size_t i = 0; i < count && terrane_client_state(at.client) != TERRANE_CLOSED; i++) {
        take_frame(&at, frames[i]);
    }
    play(&at);
    if (terrane_client_state(at.client) == TERRANE_PLAYING) {
        look_around(at.client);
        draw(at.client);
    }
    buffer saved = save_cache(at.client);
    assert_int_equal(terrane_client_restore_cache(at.client, saved.data, saved.size), TERRANE_OK);
    buffer_free(&saved);
    terrane_client_destroy(at.client);
}

/* Seeds: what the real server sends to a player */

static void record_packet(void *input, wire_channel channel, slice packet) {
    frame_append(input, channel == WIRE_MOVEMENT ? TAG_PACKET_THEN_PLAY : TAG_PACKET, packet);
    fuzz_save_frame(TAG_PACKET, packet);
}

static void save_so_far(const buffer *input) {
    buffer copy = {0};
    buffer_append(&copy, input->data, input->size);
    fuzz_save_seed(&copy);
}

static void record_visit(islet *land, terrane_client_def def) {
    buffer input = {0};
    def.account = "bob";
    harness_start(land->rig);
    harness_client *bob = harness_connect_as(land->rig, def);
    fake_line_set_tap(bob->line, record_packet, &input);
    harness_await_view(land->rig, bob);
    save_so_far(&input);
    islet_play(land, bob);
    harness_admin(land->rig, "teleport bob 30 ground 200");
    harness_run(land->rig, 3);
    save_so_far(&input);

    if (def.cache_bytes > 0) {
        buffer_free(&input);
        buffer saved = save_cache(bob->client);
        frame_append(&input, TAG_SAVED_CACHE, buffer_slice(&saved));
        buffer_free(&saved);
    } else {
        frame_append(&input, TAG_CUT, (slice){0});
    }
    fake_line_cut(bob->line);
    harness_run(land->rig, 1);
    harness_await_view(land->rig, bob);
    islet_stop(land);
    fake_line_set_tap(bob->line, NULL, NULL);
    harness_drop(land->rig, bob);
    islet_empty(land);
    fuzz_save_seed(&input);
}

void fuzz_write_seeds(void) {
    static islet land;
    islet_create(&land, ISLET_GUESTS);
    buffer packet = {0};
    const token ticket = harness_token(land.rig, HARNESS_KEY, "bob", TOKEN_DEFAULT_LIFETIME_S);
    wire_encode_ticket(&packet, &ticket);
    fuzz_save_frame(TAG_PACKET, buffer_slice(&packet));
    packet.size = 0;
    wire_encode_challenge(&packet, ticket.secret);
    fuzz_save_frame(TAG_PACKET, buffer_slice(&packet));
    buffer_free(&packet);
    terrane_client_def def = terrane_client_def_default();
    record_visit(&land, def);
    def.cache_bytes = CACHE_BYTES;
    record_visit(&land, def);
    def.cache_bytes = 0;
    def.without_terrain = true;
    record_visit(&land, def);
}
