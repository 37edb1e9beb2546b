#include "data_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEW_FILE_NAME DATA_FILE_NAME ".new"
#define GROWTH_PAGES 16 /* Also the size of a new file. */
#define GROWTH_SHARE 4  /* A file grows by a quarter. */

#define SPARE_MAP_BYTES ((size_t)1 << 30) /* For what a server adds between a reader's opening and its snapshot. */

/* One record in a table of its own, with no checksum, so that every version can read every other's. */
#define FORMAT_TABLE "terrane"
#define FORMAT_KEY "format"
#define FORMAT_BYTES 4

#define RESTORE_ADVICE "restore it from a backup, or move it away to start a new world"

static MDB_val format_key(void) {
    return (MDB_val){.mv_size = strlen(FORMAT_KEY), .mv_data = (void *)FORMAT_KEY};
}

static int open_environment(data_file *file, const char *path, unsigned flags, size_t map_bytes) {
    int code = mdb_env_create(&file->env);
    if (code == MDB_SUCCESS) {
        code = mdb_env_set_maxdbs(file->env, DISK_TABLE_COUNT + 1);
    }
    if (code == MDB_SUCCESS) {
        code = mdb_env_set_mapsize(file->env, map_bytes);
    }
    return code == MDB_SUCCESS ? mdb_env_open(file->env, path, flags, DATA_FILE_MODE) : code;
}

void data_file_close(data_file *file) {
    if (file->env != NULL) {
        mdb_env_close(file->env);
        file->env = NULL;
    }
}

/* Ends the transaction. */
static int open_tables(data_file *file, MDB_txn *txn, unsigned flags) {
    for (disk_table table = 0; table < DISK_TABLE_COUNT; table++) {
        const int code = mdb_dbi_open(txn, disk_table_name(table), flags, &file->tables[table]);
        if (code != MDB_SUCCESS) {
            mdb_txn_abort(txn);
            return code;
        }
    }
    return mdb_txn_commit(txn);
}

static int find_tables(data_file *file) {
    MDB_txn *txn;
    const int code = mdb_txn_begin(file->env, NULL, MDB_RDONLY, &txn);
    return code == MDB_SUCCESS ? open_tables(file, txn, 0) : code;
}

/* LMDB finds the last commit anew only when it has the folder to itself. If a commit was cut off just as it landed,
 * and a backup is still reading, writing on would undo it. */
static int check_latest_is_current(const data_file *file) {
    MDB_txn *txn;
    const int code = mdb_txn_begin(file->env, NULL, MDB_RDONLY, &txn);
    if (code != MDB_SUCCESS) {
        return code;
    }
    MDB_envinfo info;
    mdb_env_info(file->env, &info);
    const bool current = mdb_txn_id(txn) == info.me_last_txnid;
    mdb_txn_abort(txn);
    return current ? MDB_SUCCESS : EBUSY;
}

int data_file_open(data_file *file, const data_folder *folder) {
    struct stat status;
    if (fstatat(folder->descriptor, DATA_FILE_NAME, &status, 0) != 0) {
        return errno;
    }
    /* A world is read here and there, so reading ahead would only push useful pages out. */
    int code = open_environment(file, folder->path, MDB_NOTLS | MDB_NORDAHEAD, (size_t)status.st_size);
    if (code == MDB_SUCCESS) {
        code = check_latest_is_current(file);
    }
    return code == MDB_SUCCESS ? find_tables(file) : code;
}

/* Size */

static size_t page_bytes(const data_file *file) {
    MDB_stat statistics;
    mdb_env_stat(file->env, &statistics);
    return statistics.ms_psize;
}

static int descriptor_of(const data_file *file) {
    int descriptor;
    mdb_env_get_fd(file->env, &descriptor);
    return descriptor;
}

static int set_length(const data_file *file, size_t size_bytes) {
    const int descriptor = descriptor_of(file);
    return ftruncate(descriptor, (off_t)size_bytes) == 0 && fsync(descriptor) == 0 ? MDB_SUCCESS : errno;
}

int data_file_lengthen(const data_file *file, size_t wanted_bytes) {
    MDB_envinfo info;
    mdb_env_info(file->env, &info);
    const size_t step_bytes = GROWTH_PAGES * page_bytes(file);
    const size_t size_bytes = info.me_mapsize + info.me_mapsize / GROWTH_SHARE + wanted_bytes;
    return set_length(file, (size_bytes / step_bytes + 1) * step_bytes);
}

int data_file_map_all(const data_file *file) {
    struct stat status;
    return fstat(descriptor_of(file), &status) == 0 ? mdb_env_set_mapsize(file->env, (size_t)status.st_size) : errno;
}

/* Creating */

static int write_format(MDB_txn *txn) {
    uint8_t format[FORMAT_BYTES];
    bytes_write_big(format, DATA_FILE_FORMAT, sizeof(format));
    MDB_val key = format_key(), value = {.mv_size = sizeof(format), .mv_data = format};
    MDB_dbi table;
    const int code = mdb_dbi_open(txn, FORMAT_TABLE, MDB_CREATE, &table);
    return code == MDB_SUCCESS ? mdb_put(txn, table, &key, &value, 0) : code;
}

static int write_empty_world(data_file *file, const char *path) {
    const size_t size_bytes = GROWTH_PAGES * (size_t)sysconf(_SC_PAGESIZE);
    int code = open_environment(file, path, MDB_NOSUBDIR | MDB_NOLOCK, size_bytes);
    if (code != MDB_SUCCESS || (code = set_length(file, size_bytes)) != MDB_SUCCESS) {
        return code;
    }
    MDB_txn *txn;
    if ((code = mdb_txn_begin(file->env, NULL, 0, &txn)) != MDB_SUCCESS) {
        return code;
    }
    if ((code = write_format(txn)) != MDB_SUCCESS) {
        mdb_txn_abort(txn);
        return code;
    }
    return open_tables(file, txn, MDB_CREATE);
}

/* Under another name until it is whole, so that a crash meanwhile leaves no data file at all. */
static bool create_file(const data_folder *folder, const char *path, problem *why) {
    const data_path draft = data_folder_join(folder, NEW_FILE_NAME);
    unlink(draft.text);
    data_file file = {0};
    int code = write_empty_world(&file, draft.text);
    data_file_close(&file);
    if (code == MDB_SUCCESS && (rename(draft.text, path) != 0 || fsync(folder->descriptor) != 0)) {
        code = errno;
    }
    if (code != MDB_SUCCESS) {
        unlink(draft.text);
        return problem_set(why, "cannot create the data file '%s': %s", path, mdb_strerror(code));
    }
    return true;
}

/* Checking */

/* 0 if it has none. */
static uint64_t read_format(const data_file *file) {
    MDB_txn *txn;
    if (mdb_txn_begin(file->env, NULL, MDB_RDONLY, &txn) != MDB_SUCCESS) {
        return 0;
    }
    MDB_dbi table;
    MDB_val key = format_key(), value;
    const bool found = mdb_dbi_open(txn, FORMAT_TABLE, 0, &table) == MDB_SUCCESS &&
                       mdb_get(txn, table, &key, &value) == MDB_SUCCESS && value.mv_size == FORMAT_BYTES;
    const uint64_t format = found ? bytes_read_big(value.mv_data, FORMAT_BYTES) : 0;
    mdb_txn_abort(txn);
    return format;
}

/* Reading a page past the end of the file would raise SIGBUS. */
static bool check_length(const data_file *file, const char *path, problem *why) {
    MDB_envinfo info;
    mdb_env_info(file->env, &info);
    struct stat status; /* After the header, since a server may be lengthening the file. */
    const size_t size_bytes = fstat(descriptor_of(file), &status) == 0 ? (size_t)status.st_size : 0;
    const size_t page = page_bytes(file);
    if (size_bytes / page <= info.me_last_pgno || size_bytes % page != 0) {
        return problem_set(why, "the data file '%s' is truncated at %zu bytes; " RESTORE_ADVICE, path, size_bytes);
    }
    return true;
}

static bool check_contents(data_file *file, const char *path, int code, problem *why) {
    if (code == MDB_INVALID || code == MDB_VERSION_MISMATCH) {
        return problem_set(why, "'%s' is not a Terrane data file, or its header is damaged or truncated", path);
    }
    if (code != MDB_SUCCESS) {
        return problem_set(why, "cannot read the data file '%s': %s", path, mdb_strerror(code));
    }
    if (!check_length(file, path, why)) {
        return false;
    }
    const uint64_t format = read_format(file);
    if (format == 0) {
        return problem_set(why, "'%s' is not a Terrane data file: it is another program's database, or damaged", path);
    }
    if (format > DATA_FILE_FORMAT) {
        return problem_set(why,
                           "the data file '%s' has format %ju, and this server reads format %d; use a newer Terrane",
                           path, (uintmax_t)format, DATA_FILE_FORMAT);
    }
    if ((code = find_tables(file)) != MDB_SUCCESS) {
        return problem_set(why, "the data file '%s' is damaged (%s); " RESTORE_ADVICE, path, mdb_strerror(code));
    }
    return true;
}

static bool check_finished(const data_folder *folder, problem *why) {
    return faccessat(folder->descriptor, DATA_DRAFT_NAME, F_OK, 0) != 0 ||
           problem_set(why, "'%s' holds a backup or an import that did not finish; make it again", folder->path);
}

bool data_file_open_to_read(data_file *file, const data_folder *folder, bool beside_server, problem *why) {
    const data_path path = data_folder_join(folder, DATA_FILE_NAME);
    struct stat status;
    if (stat(path.text, &status) != 0) {
        const int error = errno;
        return check_finished(folder, why) &&
               problem_set(why, "cannot read the data file '%s': %s", path.text, strerror(error));
    }
    if (!S_ISREG(status.st_mode)) {
        return problem_set(why, "'%s' is not a Terrane data file: it is not a regular file", path.text);
    }
    if (status.st_size == 0) {
        return problem_set(why, "the data file '%s' is empty (0 bytes); " RESTORE_ADVICE, path.text);
    }
    const size_t size_bytes = (size_t)status.st_size;
    const int code =
        beside_server ? open_environment(file, folder->path, MDB_RDONLY | MDB_NOTLS, 2 * size_bytes + SPARE_MAP_BYTES)
                      : open_environment(file, path.text, MDB_RDONLY | MDB_NOSUBDIR | MDB_NOLOCK, size_bytes);
    return check_contents(file, path.text, code, why);
}

bool data_file_prepare(const data_folder *folder, problem *why) {
    const data_path path = data_folder_join(folder, DATA_FILE_NAME);
    struct stat status;
    /* A link to a file that is gone, as on a volume that is not mounted, is not a new world. */
    if (lstat(path.text, &status) != 0 && errno == ENOENT) {
        return check_finished(folder, why) && create_file(folder, path.text, why);
    }
    data_file file = {0};
    const bool sound = data_file_open_to_read(&file, folder, false, why);
    data_file_close(&file);
    return sound;
}
