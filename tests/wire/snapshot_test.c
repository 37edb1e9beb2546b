#include "samples.h"
#include "support/memory.h"

typedef struct {
    terrane_column column;
    snapshot_mover mover;
} sighting;

typedef ARRAY(sighting) sighting_list;

static void note(void *list, terrane_column column, snapshot_mover mover) {
    array_push((sighting_list *)list, (sighting){column, mover});
}

static wire_snapshot decode(const buffer *data) {
    unpacker reader = {0};
    wire_server_message message;
    assert_true(wire_decode_server(&reader, buffer_slice(data), &message));
    assert_int_equal(message.type, WIRE_SNAPSHOT);
    unpacker_free(&reader);
    return message.as.snapshot;
}

static void a_mover_has_the_documented_bits(void **state) {
    (void)state;
    buffer out = {0};
    snapshot_writer writer = snapshot_begin(&out, &(wire_own_state){.tick = 9, .last_input = 3, .teleports = 1});
    const snapshot_mover mover = {
        snapshot_record_encode((terrane_body){.position = place_at(-127, 0, 2), .yaw = 16384}, true), 8};
    assert_int_equal(snapshot_add_cell(&writer, (terrane_column){-1, 0}, &mover, 1), 1);
    snapshot_finish(&writer);
    /* x 128 << 1, z 256 << 15 and yaw 16 << 29 make 0x200800100. */
    const char expected[] = "\x9a\x2c\x09\x03\x01\0\0\0\0\x92\0\0\xc5\x00\x08"
                            "\x87\x80\x02\x00\x01\x80\x00\x02";
    assert_int_equal(out.size, sizeof expected - 1);
    assert_memory_equal(out.data, expected, out.size);
    buffer_free(&out);
}

static void a_record_is_within_a_centimetre_and_takes_its_height_from_the_ground(void **state) {
    (void)state;
    const terrane_column column = {-1, -1};
    terrane_ground *ground = sample_flat_ground((terrane_tile){0, -1, -1}, 12);
    const snapshot_record record =
        snapshot_record_encode((terrane_body){.position = place_at(-0.00001, 12, -128), .yaw = 65535}, true);
    const terrane_body body = snapshot_record_decode(record, column, ground, 0);
    assert_place(body.position, -1.0 / 128, 12, -128);
    assert_int_equal(body.yaw, 0);
    assert_place(snapshot_record_decode(record, column, NULL, 5 * METRE).position, -1.0 / 128, 5, -128);
    terrane_ground_destroy(ground);
}

static void a_flier_keeps_its_height_however_far_up_or_down(void **state) {
    (void)state;
    const double heights_m[] = {-999999000, -65536, -0.5, 0, 65535.5, 65536, 131072, 999999000};
    for (size_t i = 0; i < COUNT_OF(heights_m); i++) {
        const snapshot_record record =
            snapshot_record_encode((terrane_body){.position = place_at(1, heights_m[i], 2), .yaw = 0}, false);
        for (int64_t off_m = -900; off_m <= 900; off_m += 900) {
            const int64_t last_y_units = ((int64_t)heights_m[i] + off_m) * METRE;
            const terrane_body body = snapshot_record_decode(record, (terrane_column){0, 0}, NULL, last_y_units);
            assert_place(body.position, 1, heights_m[i], 2);
        }
    }
}

static void five_walkers_a_cell_cost_under_five_bytes_each(void **state) {
    (void)state;
    buffer out = {0};
    snapshot_writer writer = snapshot_begin(&out, &(wire_own_state){0});
    const snapshot_mover movers[] = {{0, 0}, {0, 1}, {0, 3}, {0, 4}, {0, 6}};
    for (int32_t i = 0; i < 25; i++) {
        assert_int_equal(snapshot_add_cell(&writer, (terrane_column){i % 5 - 2, i / 5 - 2}, movers, 5), 5);
    }
    assert_int_equal(snapshot_add_cell(&writer, (terrane_column){8, 0}, movers, 5), 0);
    snapshot_finish(&writer);
    assert_int_equal(decode(&out).movers.size, 25 * 24); /* A column, a mask, and 175 bits. */
    buffer_free(&out);
}

static void add_random_cell(snapshot_writer *writer, testing_random *random, sighting_list *written) {
    const terrane_column column = {writer->centre.x + (int32_t)testing_between(random, -7, 7),
                                   writer->centre.z + (int32_t)testing_between(random, -7, 7)};
    snapshot_mover movers[60];
    const size_t count = (size_t)testing_between(random, 0, COUNT_OF(movers));
    int64_t slot = testing_chance(random, 5) ? WIRE_MAX_SLOTS - 1 - 3 * (int64_t)count : -1;
    for (size_t i = 0; i < count; i++) {
        slot += testing_between(random, 1, 3);
        const int64_t reach = 1000 * METRE;
        const terrane_vector at = {testing_between(random, -reach, reach), testing_between(random, -reach, reach),
                                   testing_between(random, -reach, reach)};
        const terrane_body body = {.position = terrane_position_from_units(at), .yaw = (uint16_t)testing_next(random)};
        movers[i] = (snapshot_mover){snapshot_record_encode(body, testing_chance(random, 70)), (uint16_t)slot};
    }
    const size_t taken = snapshot_add_cell(writer, column, movers, count);
    for (size_t i = 0; i < taken && i < count; i++) {
        note(written, column, movers[i]);
    }
}

static void whatever_had_room_is_read_back_and_a_snapshot_never_outgrows_its_limit(void **state) {
    (void)state;
    testing_random random = {4};
    size_t largest = 0;
    for (int round = 0; round < 300; round++) {
        buffer out = {0};
        sighting_list written = {0}, read = {0};
        const wire_own_state own = {.tick = UINT32_MAX, .body = {.position = place_at(-9e8, 3, 0.001), .yaw = 1}};
        snapshot_writer writer = snapshot_begin(&out, &own);
        for (int64_t cells = testing_between(&random, 0, 12); cells > 0; cells--) {
            add_random_cell(&writer, &random, &written);
        }
        snapshot_finish(&writer);
        largest = out.size > largest ? out.size : largest;
        const wire_snapshot snapshot = decode(&out);
        assert_place(snapshot.state.body.position, -9e8, 3, 0.001);
        assert_true(snapshot_read(&snapshot, note, &read));
        assert_int_equal(read.count, written.count);
        for (size_t i = 0; i < read.count && i < written.count; i++) {
            assert_memory_equal(&read.items[i].column, &written.items[i].column, sizeof(terrane_column));
            assert_int_equal(read.items[i].mover.slot, written.items[i].mover.slot);
            assert_int_equal(read.items[i].mover.record, written.items[i].mover.record);
        }
        array_free(&written);
        array_free(&read);
        buffer_free(&out);
    }
    assert_int_equal(largest, WIRE_MAX_SNAPSHOT_BYTES);
}

static void movers_that_are_cut_short_are_refused(void **state) {
    (void)state;
    const uint8_t flier[] = {0x88, 0x80, 0x01, 0x01, 0, 0, 0, 0, 0, 0, 0};
    for (size_t size = 0; size <= sizeof flier; size++) {
        const bool whole = size == 0 || size == sizeof flier;
        assert_int_equal(snapshot_read(&(wire_snapshot){.movers = {flier, size}}, NULL, NULL), whole);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mover_has_the_documented_bits),
        cmocka_unit_test(a_record_is_within_a_centimetre_and_takes_its_height_from_the_ground),
        cmocka_unit_test(a_flier_keeps_its_height_however_far_up_or_down),
        cmocka_unit_test(five_walkers_a_cell_cost_under_five_bytes_each),
        cmocka_unit_test(whatever_had_room_is_read_back_and_a_snapshot_never_outgrows_its_limit),
        cmocka_unit_test(movers_that_are_cut_short_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
