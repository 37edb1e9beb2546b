#include "fake_disk.h"

#include <string.h>

#include "batch.h"
#include "support/memory.h"
#include "testing.h"

typedef struct {
    buffer key, value;
    bool damaged;
} row;

typedef ARRAY(row) sorted_rows;

typedef struct {
    disk_read *read;
    bool has_run;
} pending_read;

typedef ARRAY(pending_read) read_list;

struct fake_disk {
    sorted_rows tables[DISK_TABLE_COUNT];
    read_list reads;
    ARRAY(buffer) batches; /* Not landed, oldest first. */
    uint64_t landed;
    fake_disk_faults faults;
    testing_random random;
};

static size_t first_at_or_after(const sorted_rows *rows, slice key) {
    size_t low = 0, high = rows->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (slice_compare(buffer_slice(&rows->items[middle].key), key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void free_row(row *old) {
    buffer_free(&old->key);
    buffer_free(&old->value);
}

static void apply(fake_disk *fake, const batch_write *write) {
    sorted_rows *rows = &fake->tables[write->table];
    const size_t at = first_at_or_after(rows, write->key);
    const bool exists = at < rows->count && slice_equal(buffer_slice(&rows->items[at].key), write->key);

    row fresh = {0};
    if (write->verb == BATCH_ADD) {
        assert_true(batch_sum(exists ? buffer_slice(&rows->items[at].value) : (slice){0}, write->value, &fresh.value));
    } else if (write->verb == BATCH_PUT) {
        buffer_append(&fresh.value, write->value.data, write->value.size);
    }
    if (exists) {
        free_row(&rows->items[at]);
        memmove(&rows->items[at], &rows->items[at + 1], (--rows->count - at) * sizeof(row));
    }
    if (write->verb != BATCH_PUT && fresh.value.size == 0) {
        free_row(&fresh);
        return;
    }
    buffer_append(&fresh.key, write->key.data, write->key.size);
    array_push(rows, fresh);
    memmove(&rows->items[at + 1], &rows->items[at], (rows->count - 1 - at) * sizeof(row));
    rows->items[at] = fresh;
}

static bool scan(void *context, disk_table table, slice from, disk_visitor *visit, void *visit_context) {
    const sorted_rows *rows = &((fake_disk *)context)->tables[table];
    for (size_t i = first_at_or_after(rows, from); i < rows->count; i++) {
        const row *stored = &rows->items[i];
        const disk_record record = {.key = buffer_slice(&stored->key),
                                    .value = stored->damaged ? (slice){0} : buffer_slice(&stored->value),
                                    .damaged = stored->damaged};
        if (!visit(visit_context, &record)) {
            break;
        }
    }
    return true;
}

disk_view fake_disk_view(fake_disk *fake) {
    return (disk_view){.context = fake, .scan = scan};
}

static void read_later(void *context, disk_read *read) {
    fake_disk *fake = context;
    array_push(&fake->reads, (pending_read){.read = read});
}

static void read_now(void *context, disk_read *read) {
    const disk_view view = fake_disk_view(context);
    read->run(read, &view);
}

static void commit(void *context, buffer *batch) {
    fake_disk *fake = context;
    array_push(&fake->batches, *batch);
    *batch = (buffer){0};
}

static void progress(void *context, disk_progress *progress_out) {
    const fake_disk *fake = context;
    *progress_out =
        (disk_progress){.durable = fake->landed, .failing = fake->faults.failing && fake->batches.count > 0};
    for (size_t i = 0; i < fake->batches.count; i++) {
        progress_out->pending_bytes += fake->batches.items[i].size;
    }
    if (progress_out->failing) {
        problem_set(&progress_out->why, "no space left on device");
    }
}

disk fake_disk_interface(fake_disk *fake) {
    return (disk){.context = fake, .read = read_later, .read_now = read_now, .commit = commit, .progress = progress};
}

static void land_batches(fake_disk *fake) {
    while (fake->batches.count > 0 && !fake->faults.failing &&
           !testing_chance(&fake->random, fake->faults.commit_delay_percent)) {
        slice rest = buffer_slice(&fake->batches.items[0]);
        for (batch_write write; batch_next(&rest, &write);) {
            apply(fake, &write);
        }
        buffer_free(&fake->batches.items[0]);
        memmove(fake->batches.items, fake->batches.items + 1, --fake->batches.count * sizeof(buffer));
        fake->landed++;
    }
}

/* A read that has run but is not done holds what the disk had then, as a slow worker's would. */
static void step_reads(fake_disk *fake, int delay_percent) {
    read_list reads = fake->reads;
    fake->reads = (read_list){0};
    for (size_t i = 0; i < reads.count; i++) {
        pending_read pending = reads.items[i];
        if (!pending.has_run && !testing_chance(&fake->random, delay_percent)) {
            read_now(fake, pending.read);
            pending.has_run = true;
        }
        if (pending.has_run && !testing_chance(&fake->random, delay_percent)) {
            pending.read->done(pending.read);
        } else {
            array_push(&fake->reads, pending);
        }
    }
    array_free(&reads);
}

void fake_disk_step(fake_disk *fake) {
    land_batches(fake);
    step_reads(fake, fake->faults.read_delay_percent);
}

void fake_disk_finish_reads(fake_disk *fake) {
    while (fake->reads.count > 0) {
        step_reads(fake, 0);
    }
}

bool fake_disk_is_idle(const fake_disk *fake) {
    return fake->reads.count == 0 && fake->batches.count == 0;
}

void fake_disk_restart(fake_disk *fake) {
    assert_int_equal(fake->reads.count, 0);
    for (size_t i = 0; i < fake->batches.count; i++) {
        buffer_free(&fake->batches.items[i]);
    }
    array_free(&fake->batches);
    fake->landed = 0;
}

void fake_disk_set_faults(fake_disk *fake, fake_disk_faults faults) {
    fake->faults = faults;
}

size_t fake_disk_count(const fake_disk *fake, disk_table table) {
    return fake->tables[table].count;
}

void fake_disk_damage(fake_disk *fake, disk_table table, size_t index) {
    assert_true(index < fake->tables[table].count);
    fake->tables[table].items[index].damaged = true;
}

fake_disk *fake_disk_create(uint64_t seed) {
    fake_disk *fake = memory_zeroed(1, sizeof *fake);
    fake->random.state = seed;
    return fake;
}

void fake_disk_destroy(fake_disk *fake) {
    fake_disk_restart(fake);
    for (size_t table = 0; table < DISK_TABLE_COUNT; table++) {
        for (size_t i = 0; i < fake->tables[table].count; i++) {
            free_row(&fake->tables[table].items[i]);
        }
        array_free(&fake->tables[table]);
    }
    array_free(&fake->reads);
    free(fake);
}
