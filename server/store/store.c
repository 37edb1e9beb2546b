#include "store.h"

#include <assert.h>

#include "data_file.h"
#include "database.h"
#include "support/memory.h"
#include "writer.h"

struct store {
    data_folder folder;
    database *tables;
    writer *scribe;
    commit_route route;
    uv_async_t wake;
    size_t reads_under_way;
};

typedef struct {
    uv_work_t work;
    store *storage;
    disk_read *read;
} queued_read;

static void run_read(uv_work_t *work) {
    const queued_read *queued = work->data;
    database_read(queued->storage->tables, queued->read);
}

static void finish_read(uv_work_t *work, int status) {
    assert(status == 0); /* Nothing cancels a read. */
    queued_read *queued = work->data;
    disk_read *read = queued->read;
    queued->storage->reads_under_way--;
    free(queued);
    read->done(read);
}

static void store_read(void *context, disk_read *read) {
    store *storage = context;
    queued_read *queued = memory_zeroed(1, sizeof(*queued));
    *queued = (queued_read){.work.data = queued, .storage = storage, .read = read};
    storage->reads_under_way++;
    const int status = uv_queue_work(storage->wake.loop, &queued->work, run_read, finish_read);
    assert(status == 0);
}

static void store_read_now(void *context, disk_read *read) {
    const store *storage = context;
    database_read(storage->tables, read);
}

static void store_commit(void *context, buffer *batch) {
    const store *storage = context;
    writer_submit(storage->scribe, batch);
}

static void store_progress(void *context, disk_progress *progress_out) {
    const store *storage = context;
    writer_get_progress(storage->scribe, progress_out);
}

bool store_commit_now(store *storage, const buffer *batch, problem *why) {
    const commit_route route = storage->route;
    return route.commit != NULL ? route.commit(route.context, batch, 1, why)
                                : database_commit(storage->tables, batch, 1, why);
}

disk store_interface(store *storage) {
    return (disk){
        .context = storage,
        .read = store_read,
        .read_now = store_read_now,
        .commit = store_commit,
        .progress = store_progress,
    };
}

database *store_database(store *storage) {
    return storage->tables;
}

void store_set_route(store *storage, commit_route route) {
    storage->route = route;
    writer_set_route(storage->scribe, route);
}

size_t store_reads_under_way(const store *storage) {
    return storage->reads_under_way;
}

commit_stats store_get_commit_stats(const store *storage) {
    return writer_get_stats(storage->scribe);
}

static bool open_files(store *storage, const char *folder, problem *why) {
    if (!data_folder_open(&storage->folder, folder, why) || !data_file_prepare(&storage->folder, why)) {
        return false;
    }
    storage->tables = database_open(&storage->folder, why);
    return storage->tables != NULL;
}

static void close_files(store *storage) {
    database_close(storage->tables);
    data_folder_close(&storage->folder);
}

static bool start_waking(store *storage, uv_loop_t *loop, problem *why) {
    storage->wake.data = storage;
    const int status = uv_async_init(loop, &storage->wake, NULL);
    return status == 0 || problem_set(why, "cannot start the store: %s", uv_strerror(status));
}

store *store_open(uv_loop_t *loop, const char *folder, problem *why) {
    store *storage = memory_zeroed(1, sizeof(*storage));
    if (!open_files(storage, folder, why) || !start_waking(storage, loop, why)) {
        close_files(storage);
        free(storage);
        return NULL;
    }
    storage->scribe = writer_start(storage->tables, &storage->wake, why);
    if (storage->scribe == NULL) {
        store_close(storage);
        return NULL;
    }
    return storage;
}

static void free_store(uv_handle_t *wake) {
    free(wake->data);
}

void store_close(store *storage) {
    if (storage == NULL) {
        return;
    }
    assert(storage->reads_under_way == 0);
    writer_stop(storage->scribe);
    close_files(storage);
    uv_close((uv_handle_t *)&storage->wake, free_store);
}
