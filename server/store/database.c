#include "database.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "batch.h"
#include "data_file.h"
#include "log.h"
#include "stored.h"
#include "support/memory.h"

struct database {
    const data_folder *folder;
    data_file file;

    /* Readers share the map, and the writer takes it from them to grow or reopen it. Everyone passes the turnstile on
     * the way in, so that overlapping readers cannot keep the writer out. */
    pthread_rwlock_t map;
    pthread_mutex_t turnstile;

    /* The writer's alone. */
    size_t doubtful_txn_id; /* Of a commit that reported failure, but may have landed. 0 for none. */
    bool reported_bad_count;
};

static void take_map(database *db, int (*lock)(pthread_rwlock_t *)) {
    pthread_mutex_lock(&db->turnstile);
    lock(&db->map);
    pthread_mutex_unlock(&db->turnstile);
}

database *database_open(const data_folder *folder, problem *why) {
    database *db = memory_zeroed(1, sizeof(*db));
    db->folder = folder;
    pthread_rwlock_init(&db->map, NULL);
    pthread_mutex_init(&db->turnstile, NULL);
    const int code = data_file_open(&db->file, folder);
    if (code != MDB_SUCCESS) {
        problem_set(why, "cannot open the data in '%s': %s", folder->path, mdb_strerror(code));
        database_close(db);
        return NULL;
    }
    return db;
}

void database_close(database *db) {
    if (db == NULL) {
        return;
    }
    data_file_close(&db->file);
    pthread_rwlock_destroy(&db->map);
    pthread_mutex_destroy(&db->turnstile);
    free(db);
}

/* Reading */

typedef struct {
    database *db;
    MDB_txn *txn; /* Begun by the first scan, so that a read that only computes holds nothing. */
} snapshot;

static bool snapshot_begin(snapshot *state) {
    database *db = state->db;
    take_map(db, pthread_rwlock_rdlock);
    if (db->file.env != NULL && mdb_txn_begin(db->file.env, NULL, MDB_RDONLY, &state->txn) == MDB_SUCCESS) {
        return true;
    }
    pthread_rwlock_unlock(&db->map);
    return false;
}

static bool snapshot_scan(void *context, disk_table table, slice from, disk_visitor *visit, void *visit_context) {
    snapshot *state = context;
    return (state->txn != NULL || snapshot_begin(state)) &&
           stored_scan(&state->db->file, state->txn, table, from, visit, visit_context);
}

void database_read(database *db, disk_read *read) {
    snapshot state = {.db = db};
    read->run(read, &(disk_view){.context = &state, .scan = snapshot_scan});
    if (state.txn != NULL) {
        mdb_txn_abort(state.txn);
        pthread_rwlock_unlock(&db->map);
    }
}

/* Writing. Each step returns LMDB's code. */

static int put_record(const database *db, MDB_txn *txn, const batch_write *write, slice value) {
    MDB_val key = stored_bytes(write->key), room = {.mv_size = value.size + DISK_CHECKSUM_BYTES};
    const int code = mdb_put(txn, db->file.tables[write->table], &key, &room, MDB_RESERVE);
    if (code == MDB_SUCCESS) {
        uint8_t *out = mempcpy(room.mv_data, value.data, value.size);
        bytes_write_big(out, stored_checksum(write->table, write->key, value), DISK_CHECKSUM_BYTES);
    }
    return code;
}

static int delete_record(const database *db, MDB_txn *txn, const batch_write *write) {
    MDB_val key = stored_bytes(write->key);
    const int code = mdb_del(txn, db->file.tables[write->table], &key, NULL);
    return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}

/* A damaged count stays as it is, for its readers to report: failing the batch would stop every later one too. */
static int add_to_record(database *db, MDB_txn *txn, const batch_write *write) {
    MDB_val key = stored_bytes(write->key), stored;
    int code = mdb_get(txn, db->file.tables[write->table], &key, &stored);
    if (code != MDB_SUCCESS && code != MDB_NOTFOUND) {
        return code;
    }
    const disk_record record = code == MDB_SUCCESS ? stored_check(write->table, key, stored) : (disk_record){0};
    buffer sum = {0};
    if (!record.damaged && batch_sum(record.value, write->value, &sum)) {
        code = sum.size > 0 ? put_record(db, txn, write, buffer_slice(&sum)) : delete_record(db, txn, write);
        buffer_free(&sum);
        return code;
    }
    if (!db->reported_bad_count) {
        db->reported_bad_count = true;
        log_error("a count in the table '%s' is damaged, and is no longer kept up", disk_table_name(write->table));
    }
    return MDB_SUCCESS;
}

static int apply_batch(database *db, MDB_txn *txn, slice rest) {
    int code = MDB_SUCCESS;
    batch_write write;
    while (code == MDB_SUCCESS && batch_next(&rest, &write)) {
        switch (write.verb) {
        case BATCH_PUT:
            code = put_record(db, txn, &write, write.value);
            break;
        case BATCH_DELETE:
            code = delete_record(db, txn, &write);
            break;
        case BATCH_ADD:
            code = add_to_record(db, txn, &write);
            break;
        }
    }
    return code;
}

static int write_transaction(database *db, const buffer *batches, size_t count) {
    MDB_txn *txn;
    int code = mdb_txn_begin(db->file.env, NULL, 0, &txn);
    if (code != MDB_SUCCESS) {
        return code;
    }
    for (size_t i = 0; i < count; i++) {
        if ((code = apply_batch(db, txn, buffer_slice(&batches[i]))) != MDB_SUCCESS) {
            mdb_txn_abort(txn);
            return code;
        }
    }
    db->doubtful_txn_id = mdb_txn_id(txn);
    return mdb_txn_commit(txn);
}

static int grow_map(database *db, const buffer *batches, size_t count) {
    size_t wanted_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        wanted_bytes += batches[i].size;
    }
    int code = data_file_lengthen(&db->file, wanted_bytes);
    if (code == MDB_SUCCESS) {
        take_map(db, pthread_rwlock_wrlock);
        if ((code = data_file_map_all(&db->file)) != MDB_SUCCESS) {
            data_file_close(&db->file);
        }
        pthread_rwlock_unlock(&db->map);
    }
    return code;
}

/* After failing to write a header page, LMDB refuses readers and writers alike until it is opened again. */
static bool must_reopen(const database *db) {
    if (db->file.env == NULL) {
        return true;
    }
    MDB_txn *txn;
    const int code = mdb_txn_begin(db->file.env, NULL, MDB_RDONLY, &txn);
    if (code == MDB_SUCCESS) {
        mdb_txn_abort(txn);
    }
    return code == MDB_PANIC;
}

static int reopen(database *db) {
    take_map(db, pthread_rwlock_wrlock);
    data_file_close(&db->file);
    const int code = data_file_open(&db->file, db->folder);
    if (code != MDB_SUCCESS) {
        data_file_close(&db->file);
    }
    pthread_rwlock_unlock(&db->map);
    return code;
}

static bool landed_after_all(const database *db) {
    MDB_envinfo info;
    mdb_env_info(db->file.env, &info);
    return db->doubtful_txn_id != 0 && info.me_last_txnid >= db->doubtful_txn_id;
}

static int commit(database *db, const buffer *batches, size_t count) {
    if (landed_after_all(db)) {
        return mdb_env_sync(db->file.env, true); /* Writing them again would add their counts twice. */
    }
    mdb_reader_check(db->file.env, NULL); /* A backup that was killed would keep every page from being used again. */
    int code = write_transaction(db, batches, count);
    while (code == MDB_MAP_FULL && (code = grow_map(db, batches, count)) == MDB_SUCCESS) {
        code = write_transaction(db, batches, count);
    }
    return code;
}

bool database_commit(database *db, const buffer *batches, size_t count, problem *why) {
    int code = db->file.env == NULL ? reopen(db) : MDB_SUCCESS;
    if (code == MDB_SUCCESS && (code = commit(db, batches, count)) == MDB_SUCCESS) {
        db->doubtful_txn_id = 0;
        return true;
    }
    if (must_reopen(db)) {
        reopen(db); /* At once, for the readers' sake. The next commit reports it if this fails too. */
    }
    /* LMDB reports a write that was cut short as EIO. */
    return problem_set(why, "cannot write to the data file: %s%s", mdb_strerror(code),
                       code == EIO ? " (the disk may be full)" : "");
}
