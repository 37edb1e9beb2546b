#include "data_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "data_draft.h"
#include "stored.h"

static bool open_file(data_reader *reader, const char *folder, problem *why) {
    *reader = (data_reader){0};
    bool has_server;
    return data_folder_open_to_read(&reader->folder, folder, &has_server, why) &&
           data_file_open_to_read(&reader->file, &reader->folder, has_server, why);
}

bool data_reader_open(data_reader *reader, const char *folder, problem *why) {
    if (!open_file(reader, folder, why)) {
        return false;
    }
    const int code = mdb_txn_begin(reader->file.env, NULL, MDB_RDONLY, &reader->txn);
    return code == MDB_SUCCESS || problem_set(why, "cannot read the data in '%s': %s", folder, mdb_strerror(code));
}

void data_reader_close(data_reader *reader) {
    if (reader->txn != NULL) {
        mdb_txn_abort(reader->txn);
    }
    data_file_close(&reader->file);
    data_folder_close(&reader->folder);
}

static bool scan(void *context, disk_table table, slice from, disk_visitor *visit, void *visit_context) {
    const data_reader *reader = context;
    return stored_scan(&reader->file, reader->txn, table, from, visit, visit_context);
}

disk_view data_reader_view(data_reader *reader) {
    return (disk_view){.context = reader, .scan = scan};
}

/* A compacting copy, unlike a plain one, takes no lock that the server's writer needs. */
static bool copy_file(const data_reader *reader, const data_draft *draft, int64_t *bytes_out, problem *why) {
    const int out = openat(draft->work.descriptor, DATA_FILE_NAME, O_WRONLY | O_CREAT | O_EXCL, DATA_FILE_MODE);
    int code = out < 0 ? errno : mdb_env_copyfd2(reader->file.env, out, MDB_CP_COMPACT);
    if (code == MDB_SUCCESS && fsync(out) != 0) {
        code = errno;
    }
    if (out >= 0) {
        *bytes_out = lseek(out, 0, SEEK_END);
        close(out);
    }
    return code == MDB_SUCCESS ||
           problem_set(why, "cannot copy the data to '%s': %s", draft->folder.path, mdb_strerror(code));
}

bool data_backup(const char *folder, const char *to_folder, int64_t *bytes_out, problem *why) {
    data_reader reader;
    bool done = open_file(&reader, folder, why);
    if (done) {
        data_draft draft;
        done = data_draft_open(&draft, to_folder, why) && copy_file(&reader, &draft, bytes_out, why) &&
               data_draft_finish(&draft, why);
        data_draft_close(&draft);
    }
    data_reader_close(&reader);
    return done;
}
