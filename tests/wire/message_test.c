#include <string.h>

#include "samples.h"
#include "support/memory.h"
#include "wire/fields.h"
#include "wire/ground_codec.h"

#define BYTES(text) ((slice){(const uint8_t *)(text), sizeof(text) - 1})

typedef struct {
    unpacker reader;
    buffer out;
    wire_server_message heard;
} bench;

static int open_bench(void **state) {
    *state = memory_zeroed(1, sizeof(bench));
    return 0;
}

static int close_bench(void **state) {
    bench *b = *state;
    wire_server_message_free(&b->heard);
    unpacker_free(&b->reader);
    buffer_free(&b->out);
    free(b);
    return 0;
}

static bool server_says(bench *b, slice data) {
    wire_server_message_free(&b->heard);
    return wire_decode_server(&b->reader, data, &b->heard);
}

/* Decodes what has been encoded, and empties the buffer. */
static bool hear(bench *b) {
    const slice data = buffer_slice(&b->out);
    b->out.size = 0;
    return server_says(b, data);
}

static const char *client_fault(bench *b, slice data) {
    wire_client_message message;
    const char *fault = NULL;
    if (wire_decode_client(&b->reader, data, &message, &fault)) {
        wire_client_message_free(&message);
        return "none";
    }
    return fault;
}

static wire_client_message client_sample(bench *b, wire_type type) {
    b->out.size = 0;
    sample_client_message(type - WIRE_HELLO, &b->out);
    wire_client_message message;
    const char *fault = NULL;
    assert_true(wire_decode_client(&b->reader, buffer_slice(&b->out), &message, &fault));
    assert_int_equal(message.type, type);
    return message;
}

static void assert_encoded(bench *b, slice expected) {
    assert_int_equal(b->out.size, expected.size);
    assert_memory_equal(b->out.data, expected.data, expected.size);
    b->out.size = 0;
}

static void a_clients_messages_arrive_as_they_were_sent(void **state) {
    const wire_hello hello = client_sample(*state, WIRE_HELLO).as.hello;
    assert_string_equal(hello.account, "ada");
    assert_int_equal(hello.instance, 99);
    assert_int_equal(hello.radius_m[0], 100);

    const wire_move move = client_sample(*state, WIRE_MOVE).as.move;
    assert_encoded(*state, BYTES("\x94\x02\x05\x94\x02\x01\xfe\x03\x96\x01\x00\x00\x03\x04\xc3"));
    assert_int_equal(move.first, 5);
    assert_int_equal(move.count, 3);
    assert_int_equal(move.inputs[1].z_units, -2);
    assert_int_equal(move.inputs[2].z_units, 0);
    assert_true(!move.inputs[1].jump && move.inputs[2].jump && move.inputs[2].y_units == 4);

    wire_client_message message = client_sample(*state, WIRE_ACT);
    const wire_act *act = &message.as.act;
    assert_string_equal(act->name, "build");
    assert_true(act->request == 4 && act->target == 21 && act->has_pose && act->rotation.roll == 9);
    assert_int_equal(act->view_time, 25000);
    assert_place(act->position, -1, 2, 3);
    assert_string_equal(terrane_value_get(act->arguments, "kind").as.text, "house");
    wire_client_message_free(&message);
}

static void the_server_refuses_whatever_is_missing_extra_or_out_of_range(void **state) {
    const struct {
        slice data;
        const char *fault;
    } cases[] = {
        {BYTES("\x93\x02\x01\x94\x20\x00\x00\x00"), "none"},
        {BYTES("\x93\x02\x01\x94\x21\x00\x00\x00"), "move"},                     /* 33 inputs. */
        {BYTES("\x94\x02\x01\x94\x20\x00\x00\x00\x94\x01\x00\x00\x00"), "move"}, /* 32 and 1. */
        {BYTES("\x93\x02\x00\x94\x01\x00\x00\x00"), "move"},                     /* Number 0. */
        {BYTES("\x93\x02\xce\xff\xff\xff\xff\x94\x02\x00\x00\x00"), "move"},     /* Numbers that wrap. */
        {BYTES("\x93\x02\x01\x94\x01\xca\x7f\xc0\x00\x00\x00\x00"), "move"},     /* NaN. */
        {BYTES("\x93\x02\x01\x95\x01\x00\x00\x00\x00"), "move"},
        {BYTES("\x92\x02\x01"), "move"},
        {BYTES("\x93\x02\x01\x96\x01\x00\x00\x00\x00\x01"), "move"}, /* A jump that is no flag. */
        {BYTES("\x97\x03\x01\xa1z\xc0\xc0\xc0\x00"), "none"},
        {BYTES("\x96\x03\x01\xa1z\xc0\xc0\xc0"), "act"},
        {BYTES("\x97\x03\x01\xa1z\xc0\xc0\xc0\xff"), "act"}, /* A view time before the first tick. */
        {BYTES("\x98\x03\x01\xa1z\xc0\xc0\xa1z\x00\xc0"), "act"},
        {BYTES("\x97\x03\x01\xa0\xc0\xc0\xc0\x00"), "act"},
        {BYTES("\x97\x03\x01\xa1\xff\xc0\xc0\xc0\x00"), "act"},
        {BYTES("\x97\x03\x01\xa1z\xff\xc0\xc0\x00"), "act"},
        {BYTES("\x97\x03\x01\xa1z\xc0\xc0\xca\x7f\xc0\x00\x00\x00"), "act"},
        {BYTES("\x97\x03\x01\xa1z\xc0\x96\xcf\x40\0\0\0\0\0\0\0\0\0\0\0\0\xc0\0"), "act"}, /* Past the edge. */
        {BYTES("\x93\x01\x01\x82\xa8instance\x01\xa7\x61\x63\x63ount\xa1z"), "none"},
        {BYTES("\x93\x01\x01\x83\xa8instance\x01\xa7\x61\x63\x63ount\xa1z\xa1z\xc0"), "hello"},
        {BYTES("\x93\x01\x01\x82\xa8instance\x01\xa7\x61\x63\x63ount\xa1\x00"), "hello"},
        {BYTES("\x93\x01\x01\xc0"), "hello"},
        {BYTES("\x94\x01\x02\xc0\xc0"), "none"}, /* Another version's hello is read as far as its number. */
        {BYTES("\x92\x2b\x01"), "no known type"},
        {BYTES("\x90"), "no known type"},
        {BYTES("\xdd\xff\xff\xff\xff"), "MessagePack"},
        {BYTES(""), "MessagePack"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        testing_assert_contains(client_fault(*state, cases[i].data), cases[i].fault);
    }
    const uint8_t large[WIRE_MAX_CLIENT_BYTES + 1] = {0};
    testing_assert_contains(client_fault(*state, (slice){large, sizeof large}), "1,100");
}

static void encode_heard(bench *b) {
    const wire_server_message *m = &b->heard;
    buffer *out = &b->out;
    switch (m->type) {
    case WIRE_WELCOME:
        wire_encode_welcome(out, &m->as.welcome);
        break;
    case WIRE_REFUSE:
        wire_encode_refuse(out, &m->as.refuse);
        break;
    case WIRE_CLOCK:
        wire_encode_clock(out, &m->as.clock);
        break;
    case WIRE_SELF:
        wire_encode_self(out, &m->as.self);
        break;
    case WIRE_REPLY:
        wire_encode_reply(out, &m->as.reply);
        break;
    case WIRE_EVENT:
        wire_encode_event(out, &m->as.event);
        break;
    case WIRE_GROUND:
        wire_encode_ground(out, m->as.ground);
        break;
    case WIRE_DROP_GROUND:
        wire_encode_drop_ground(out, m->as.drop_ground);
        break;
    case WIRE_CELL:
        wire_encode_cell(out, m->as.cell.column, m->as.cell.objects, m->as.cell.object_count);
        break;
    case WIRE_DROP_CELL:
        wire_encode_drop_cell(out, m->as.drop_cell);
        break;
    case WIRE_OBJECT:
        wire_encode_object(out, &m->as.object);
        break;
    default:
        wire_encode_gone(out, m->as.gone);
    }
}

static void a_servers_message_decodes_to_what_encodes_it_even_after_it_has_grown(void **state) {
    bench *b = *state;
    for (size_t type = WIRE_WELCOME; type < WIRE_SNAPSHOT; type++) {
        buffer sent = {0}, grown = {0};
        sample_server_message(type - WIRE_WELCOME, &sent);
        buffer_append(&grown, sent.data, sent.size);
        grown.data[0]++; /* The count of a short array. */
        pack_text(&grown, "from a later version");
        assert_true(server_says(b, buffer_slice(&grown)));
        assert_int_equal(b->heard.type, type);
        encode_heard(b);
        assert_encoded(b, buffer_slice(&sent));
        buffer_free(&sent);
        buffer_free(&grown);
    }
    assert_true(server_says(b, BYTES("\x92\x7f\xa1z")));
    assert_int_equal(b->heard.type, WIRE_UNKNOWN);

    sample_server_message(WIRE_SELF - WIRE_WELCOME, &b->out);
    uint8_t *map = (uint8_t *)memmem(b->out.data, b->out.size, "\xa5speed", 6) - 1;
    ++*map;
    pack_text(&b->out, "later");
    pack_nil(&b->out);
    assert_true(hear(b));
    assert_int_equal(b->heard.as.self.move.slope_units, 9);
}

static void a_walker_on_the_ground_spends_one_byte_on_the_rest_of_its_body(void **state) {
    bench *b = *state;
    wire_own_state own = {.tick = 1, .body.footing = TERRANE_ON_GROUND};
    snapshot_writer writer = snapshot_begin(&b->out, &own);
    snapshot_finish(&writer);
    assert_encoded(b, BYTES("\x9a\x2c\x01\0\0\0\0\0\0\x90\xc5\0\0"));
    own.passenger = true;
    writer = snapshot_begin(&b->out, &own);
    snapshot_finish(&writer);
    assert_true(hear(b) && b->heard.as.snapshot.state.passenger);
}

static void an_object_has_the_documented_bytes(void **state) {
    bench *b = *state;
    const wire_prop opened = {0, terrane_flag(true), 0};
    wire_object chest = sample_object(21, 2, place_at(-127, 0, 0.5));
    chest.props = &opened;
    chest.prop_count = 1;
    wire_encode_object(&b->out, &chest);
    assert_encoded(b, BYTES("\x94\x2a\xff\x00\x98\x15\x02\xce\x00\x01\x00\x00\x00\xcd\x80\x00\x00\xcd\x01\x00"
                            "\x91\x92\x00\xc3"));
}

static void objects_at_the_worlds_corners_and_the_largest_id_arrive_exactly(void **state) {
    bench *b = *state;
    const double places_m[] = {-1e9, -128, -0.00001, 0, 128, 1e9};
    for (size_t i = 0; i < COUNT_OF(places_m); i++) {
        const double m = places_m[i];
        const wire_object things[] = {sample_object(INT64_MAX, 0, place_at(m, m, m)),
                                      sample_object(1, 0, place_at(m, -m, m))};
        wire_encode_cell(&b->out, terrane_position_column(things[0].position), things, 2);
        assert_true(hear(b));
        const wire_object *heard = b->heard.as.cell.objects;
        assert_true(heard[0].id == INT64_MAX && heard[1].id == 1);
        assert_place(heard[0].position, m, m, m);
        assert_place(heard[1].position, m, -m, m);
    }
}

static void a_heavy_cell_comes_in_chunks_of_which_only_the_last_says_so(void **state) {
    bench *b = *state;
    char text[16001] = {0};
    memset(text, 'x', sizeof text - 1);
    const wire_prop prop = {0, terrane_text(text), 0};
    wire_object things[7];
    for (size_t i = 0; i < COUNT_OF(things); i++) {
        things[i] = (wire_object){.id = 100 + i, .props = &prop, .prop_count = 1};
    }
    size_t sent = 0;
    for (size_t chunk = 0; chunk < 3; chunk++) {
        const size_t taken = wire_encode_cell(&b->out, (terrane_column){0, 0}, things + sent, COUNT_OF(things) - sent);
        assert_true(hear(b));
        assert_int_equal(b->heard.as.cell.object_count, chunk < 2 ? 3 : 1);
        assert_int_equal(b->heard.as.cell.objects[0].id, 100 + sent);
        assert_int_equal(b->heard.as.cell.last, chunk == 2);
        sent += taken;
    }
    wire_encode_cell(&b->out, (terrane_column){0, 0}, NULL, 0);
    assert_true(hear(b) && b->heard.as.cell.last && b->heard.as.cell.object_count == 0);
}

static void a_tree_in_a_forest_takes_at_most_14_bytes(void **state) {
    bench *b = *state;
    testing_random random = {1};
    wire_object trees[200];
    terrane_id id = UINT64_C(0x123456789abc000);
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        id += (terrane_id)testing_between(&random, 1, 3);
        const terrane_vector at = {testing_between(&random, 0, 1023) * METRE / 8,
                                   testing_between(&random, 40 * 2048, 60 * 2048) * METRE / 2048,
                                   testing_between(&random, 0, 1023) * METRE / 8};
        trees[i] = sample_object(id, KIND_TREE, terrane_position_from_units(at));
        trees[i].rotation.yaw = (uint16_t)(testing_between(&random, 0, 255) << 8);
        trees[i].scale = (uint16_t)testing_between(&random, 200, 330);
    }
    assert_int_equal(wire_encode_cell(&b->out, (terrane_column){0, 0}, trees, COUNT_OF(trees)), COUNT_OF(trees));
    assert_in_range(b->out.size, 1, 14 * COUNT_OF(trees));
}

static void a_chunk_that_claims_too_much_or_holds_another_size_is_refused(void **state) {
    bench *b = *state;
    for (size_t size = WIRE_MAX_CHUNK_BYTES; size <= WIRE_MAX_CHUNK_BYTES + 1; size++) {
        buffer list = {0}; /* One row, padded by an element that only a later version would read. */
        buffer_append(&list, "\x91\x9f\x01\0\0\0\0\0\0\xc0\xc0\xc0\xc0\xc0\xc0\xc0\xc5", 17);
        bytes_write_big(buffer_extend(&list, 2), size - 19, 2);
        memset(buffer_extend(&list, size - 19), 0, size - 19);
        pack_message(&b->out, WIRE_CELL, 5);
        pack_column(&b->out, (terrane_column){0, 0});
        pack_flag(&b->out, true);
        pack_compressed(&b->out, buffer_slice(&list));
        assert_int_equal(hear(b), size == WIRE_MAX_CHUNK_BYTES);
        buffer_free(&list);
    }
    wire_encode_cell(&b->out, (terrane_column){0, 0}, NULL, 0);
    assert_int_equal(b->out.data[5]++, 1); /* The size. */
    assert_false(hear(b));
}

static void a_plane_leaves_residuals_only_along_its_first_row_and_column(void **state) {
    bench *b = *state;
    const terrane_tile tile = {2, 0, 0};
    terrane_ground *ground = terrane_ground_create(tile);
    for (int32_t i = 0; i < 35 * 35; i++) {
        ground->heights[i] = 100 + 3 * (i % 35) - 2 * (i / 35);
    }
    ground_encode_residuals(&b->out, ground);
    terrane_ground_destroy(ground);
    assert_int_equal(b->out.size, 35 * 35 + 1);
    assert_memory_equal(b->out.data, "\xc8\x01\x06\x06", 4);  /* 100, +3, +3. */
    assert_memory_equal(b->out.data + 36, "\x03\x00\x00", 3); /* -2, 0, 0. */
    assert_null(ground_decode_residuals(tile, (slice){b->out.data, b->out.size - 1}));
    pack_integer(&b->out, 0);
    assert_null(ground_decode_residuals(tile, buffer_slice(&b->out)));
}

static void any_heights_arrive_exactly(void **state) {
    bench *b = *state;
    testing_random random = {2};
    for (int32_t level = 0; level < TERRANE_LEVELS; level++) {
        terrane_ground *ground = terrane_ground_create(terrane_tile_at(level, place_at(-1e9, 0, 1e9)));
        const size_t side = (size_t)terrane_tile_quads(level) + 3;
        for (size_t i = 0; i < side * side; i++) {
            const int32_t extreme = i % 2 ? INT32_MIN : INT32_MAX;
            ground->heights[i] = testing_chance(&random, 30) ? extreme : (int32_t)testing_next(&random);
        }
        wire_encode_ground(&b->out, ground);
        assert_true(hear(b));
        assert_memory_equal(&b->heard.as.ground->tile, &ground->tile, sizeof ground->tile);
        assert_memory_equal(b->heard.as.ground->heights, ground->heights, side * side * sizeof(int32_t));
        terrane_ground_destroy(ground);
    }
}

/* The sanitizers judge these. The counts show that damage reaches both verdicts of every decoder. */
static void damaged_messages_are_refused_or_decoded_without_harm(void **state) {
    bench *b = *state;
    testing_random random = {3};
    for (int from_server = 0; from_server <= 1; from_server++) {
        buffer sound = {0};
        for (size_t i = 0; (from_server ? sample_server_message : sample_client_message)(i, &sound); i++) {
            int accepted = 0;
            for (int round = 0; round < 2000; round++) {
                b->out.size = 0;
                buffer_append(&b->out, sound.data, sound.size);
                damage(&b->out, &random);
                const slice exact = {memory_copy(b->out.data, b->out.size), b->out.size};
                accepted += from_server ? server_says(b, exact) : strcmp(client_fault(b, exact), "none") == 0;
                free((void *)exact.data);
            }
            assert_in_range(accepted, 1, 1999);
            sound.size = 0;
        }
        buffer_free(&sound);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_bench, close_bench)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_clients_messages_arrive_as_they_were_sent),
        TEST(the_server_refuses_whatever_is_missing_extra_or_out_of_range),
        TEST(a_servers_message_decodes_to_what_encodes_it_even_after_it_has_grown),
        TEST(a_walker_on_the_ground_spends_one_byte_on_the_rest_of_its_body),
        TEST(an_object_has_the_documented_bytes),
        TEST(objects_at_the_worlds_corners_and_the_largest_id_arrive_exactly),
        TEST(a_heavy_cell_comes_in_chunks_of_which_only_the_last_says_so),
        TEST(a_tree_in_a_forest_takes_at_most_14_bytes),
        TEST(a_chunk_that_claims_too_much_or_holds_another_size_is_refused),
        TEST(a_plane_leaves_residuals_only_along_its_first_row_and_column),
        TEST(any_heights_arrive_exactly),
        TEST(damaged_messages_are_refused_or_decoded_without_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
