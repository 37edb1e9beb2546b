#include "store_rig.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "support/memory.h"

int rig_set_up(void **state) {
    store_rig *rig = *state = memory_zeroed(1, sizeof(*rig));
    assert_int_equal(uv_loop_init(&rig->loop), 0);
    rig->folder = testing_make_folder();
    rig->file = testing_join(&rig->folder, "data.mdb");
    rig_open(rig);
    return 0;
}

int rig_tear_down(void **state) {
    store_rig *rig = *state;
    rig_close(rig);
    assert_int_equal(uv_loop_close(&rig->loop), 0);
    testing_remove_folder(&rig->folder);
    free(rig);
    return 0;
}

void rig_open(store_rig *rig) {
    problem why;
    rig->storage = store_open(&rig->loop, rig->folder.text, &why);
    if (rig->storage == NULL) {
        fail_msg("%s", why.text);
    }
    rig->io = store_interface(rig->storage);
    rig->committed = 0;
}

void rig_close(store_rig *rig) {
    store_close(rig->storage);
    rig->storage = NULL;
    uv_run(&rig->loop, UV_RUN_DEFAULT);
}

slice rig_text(const char *text) {
    return (slice){(const uint8_t *)text, strlen(text)};
}

void rig_commit(store_rig *rig, buffer *batch) {
    rig->io.commit(rig->io.context, batch);
    assert_int_equal(batch->size, 0);
    rig->committed++;
}

void rig_put(store_rig *rig, disk_table table, const char *key, const char *value) {
    buffer batch = {0};
    batch_put(&batch, table, rig_text(key), rig_text(value));
    rig_commit(rig, &batch);
}

void rig_add(store_rig *rig, const char *key, int64_t amount) {
    buffer batch = {0};
    batch_add(&batch, DISK_REGIONS, rig_text(key), &amount, 1);
    rig_commit(rig, &batch);
}

disk_progress rig_progress(const store_rig *rig) {
    disk_progress progress;
    rig->io.progress(rig->io.context, &progress);
    return progress;
}

void rig_wait_until_durable(store_rig *rig) {
    while (rig_progress(rig).durable < rig->committed) {
        uv_run(&rig->loop, UV_RUN_ONCE);
    }
    assert_int_equal(rig_progress(rig).durable, rig->committed);
    assert_int_equal(rig_progress(rig).pending_bytes, 0);
    assert_false(rig_progress(rig).failing);
}

void rig_wait_until_failing(store_rig *rig) {
    for (disk_progress now = rig_progress(rig); !now.failing; now = rig_progress(rig)) {
        assert_true(now.durable < rig->committed);
        uv_run(&rig->loop, UV_RUN_ONCE);
    }
}

typedef struct {
    disk_read read;
    disk_table table;
    slice from;
    FILE *out;
} listing;

static void print_bytes(FILE *out, slice bytes, char end) {
    for (size_t i = 0; i < bytes.size; i++) {
        fprintf(out, isprint(bytes.data[i]) ? "%c" : "\\x%02x", bytes.data[i]);
    }
    fputc(end, out);
}

static bool print_record(void *out, const disk_record *record) {
    print_bytes(out, record->key, '=');
    fputs(record->damaged ? "DAMAGED" : "", out);
    print_bytes(out, record->value, ' ');
    return true;
}

static void print_table(disk_read *read, const disk_view *view) {
    const listing *wanted = (listing *)read;
    assert_true(view->scan(view->context, wanted->table, wanted->from, print_record, wanted->out));
}

const char *rig_list(store_rig *rig, disk_table table, const char *from) {
    rig->listing[0] = '\0';
    listing wanted = {{.run = print_table}, table, rig_text(from), fmemopen(rig->listing, sizeof(rig->listing), "w")};
    rig->io.read_now(rig->io.context, &wanted.read);
    fclose(wanted.out);
    return rig->listing;
}

buffer rig_read_file(const testing_path *path) {
    FILE *file = fopen(path->text, "rb");
    assert_non_null(file);
    buffer bytes = {0};
    uint8_t chunk[4096];
    for (size_t size; (size = fread(chunk, 1, sizeof(chunk), file)) > 0;) {
        buffer_append(&bytes, chunk, size);
    }
    fclose(file);
    return bytes;
}

void rig_write_file(const testing_path *path, slice bytes) {
    FILE *file = fopen(path->text, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
    assert_int_equal(fclose(file), 0);
}
