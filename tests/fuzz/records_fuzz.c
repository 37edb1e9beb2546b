/* Stored records whose checksums are right. A frame's tag is a table, and its data is the MessagePack [key, value] of a
 * record that is laid over a played world. What a cell reads must survive a round trip, and verify and export must end.
 * A real server must then refuse to start with a reason, or run on it, answer, and stop cleanly. */
#include "access.h"
#include "batch.h"
#include "cell_reader.h"
#include "earthworks.h"
#include "islet.h"

#define KEY_HEADER_BYTES 3 /* An array of two, and binary data with a size of one byte. */
#define MAX_RECORDS 8

static islet land;
static name_table names;

static bool read_names(void *context, const disk_record *record) {
    unpacker reader = {0};
    msgpack_object root;
    assert_true(unpack(&reader, record->value, &root) && names_unpack(context, &root));
    unpacker_free(&reader);
    return false;
}

void fuzz_setup(void) {
    islet_create(&land, ISLET_GUESTS);
    islet_restore(&land);
    const disk_view view = fake_disk_view(harness_disk(land.rig));
    assert_true(disk_scan_prefix(&view, DISK_META, fuzz_slice("names"), read_names, &names));
    names_add_content(&names, land.base);
    islet_empty(&land);
}

static bool split_frame(frame from, batch_write *write_out) {
    const size_t key_size = from.data.size > KEY_HEADER_BYTES ? from.data.data[KEY_HEADER_BYTES - 1] : 0;
    const size_t value_at = KEY_HEADER_BYTES + key_size;
    if (key_size == 0 || value_at > from.data.size) {
        return false;
    }
    *write_out = (batch_write){.table = from.tag % DISK_TABLE_COUNT,
                               .key = {from.data.data + KEY_HEADER_BYTES, key_size},
                               .value = {from.data.data + value_at, from.data.size - value_at}};
    return true;
}

/* Batches are never read from outside, but the counts that they add to are. */
static bool check_counts(slice stored) {
    buffer sum = {0}, again = {0};
    const slice nothing = fuzz_slice("\x90");
    bool sound = batch_sum(stored, nothing, &sum);
    if (sound) {
        assert_true(batch_sum(buffer_slice(&sum), nothing, &again));
        fuzz_assert_same(buffer_slice(&sum), buffer_slice(&again));
        sound = batch_sum(stored, stored, &sum); /* It is far from overflowing. */
    }
    buffer_free(&sum);
    buffer_free(&again);
    return sound;
}

static void lay_over(const frame *frames, size_t count) {
    buffer batch = {0};
    for (size_t i = 0; i < count && i < MAX_RECORDS; i++) {
        batch_write write, read;
        /* The fake disk fails the test when it cannot add to a count. */
        if (split_frame(frames[i], &write) && (write.table != DISK_REGIONS || check_counts(write.value))) {
            const size_t start = batch.size;
            batch_put(&batch, write.table, write.key, write.value);
            assert_true(batch_next(&(slice){batch.data + start, batch.size - start}, &read));
            assert_true(read.table == write.table && slice_equal(read.key, write.key) &&
                        slice_equal(read.value, write.value));
        }
    }
    islet_write(&land, buffer_slice(&batch));
    buffer_free(&batch);
}

static void check_object(const object *thing, cell_key key) {
    buffer packed = {0};
    record_pack(&names, thing, key, RECORD_STORED, &packed);
    if (packed.size > 0) {
        unpacker reader = {0};
        record_parts record;
        assert_true(record_split(&names, &reader, buffer_slice(&packed), &record));
        assert_string_equal(record.kind_name, thing->base.kind->name);
        object *copy = object_create(&thing->base);
        assert_true(record_apply(&names, &record, key, copy));
        buffer again = {0};
        record_pack(&names, copy, key, RECORD_STORED, &again);
        fuzz_assert_same(buffer_slice(&packed), buffer_slice(&again));
        buffer_free(&again);
        object_destroy(copy);
        unpacker_free(&reader);
    }
    buffer_free(&packed);
}

static void check_cell(const disk_view *view, cell_key key) {
    cell_contents contents = {0};
    problem why = {0};
    if (!cell_read(land.base, &names, view, key, &contents, &why)) {
        assert_true(why.text[0] != '\0' && contents.objects.count == 0);
    }
    for (size_t i = 0; i < contents.objects.count; i++) {
        check_object(contents.objects.items[i], key);
    }
    cell_contents_free(&contents);
}

static void check_ground(const disk_view *view, terrane_tile tile) {
    terrane_ground *ground = terrane_ground_create(tile);
    earthworks *works = NULL;
    problem why;
    if (earthworks_read(view, ground, &works, &why) && works != NULL) {
        assert_memory_equal(ground->heights, works->raised, sizeof works->raised);
    }
    for (int32_t i = -1; i <= terrane_tile_quads(tile.level) + 1; i++) {
        assert_true(abs(terrane_ground_sample(ground, i, 0)) <= EARTHWORKS_MAX_STEPS);
    }
    free(works);
    terrane_ground_destroy(ground);
}

void fuzz_run(const frame *frames, size_t count) {
    islet_restore(&land);
    lay_over(frames, count);
    const disk_view view = fake_disk_view(harness_disk(land.rig));
    check_cell(&view, cell_key_of_column((terrane_column){0, 0}));
    check_cell(&view, cell_key_of_column((terrane_column){0, 1}));
    check_cell(&view, cell_key_of_district(0, 0));
    check_cell(&view, cell_key_of_account(id_player("ann")));
    check_ground(&view, (terrane_tile){0, 0, 1});
    check_ground(&view, (terrane_tile){1, 0, 0});
    char *text = NULL;
    problem why = {0};
    assert_true(islet_export(&land, &text, &why) || why.text[0] != '\0');
    free(text);
    islet_serve(&land, count > 0 && frames[0].tag % DISK_TABLE_COUNT == DISK_GROUND);
    islet_empty(&land);
}

void fuzz_write_seeds(void) {
    buffer scratch = {0};
    const access_record logins = {.resumable = true, .spent_until_ms = 5, .spent = {{{1}, 9}}, .spent_count = 1};
    access_put_logins(&land.stored, fuzz_slice("ann"), &logins, &scratch); /* A guest leaves none. */
    buffer_free(&scratch);
    slice rest = buffer_slice(&land.stored);
    for (batch_write write; batch_next(&rest, &write);) {
        buffer record = {0};
        pack_array(&record, 2);
        pack_binary(&record, write.key);
        buffer_append(&record, write.value.data, write.value.size);
        fuzz_save_frame((uint8_t)write.table, buffer_slice(&record));
        buffer_free(&record);
    }
}
