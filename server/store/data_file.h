/* The data file as a whole: making one, and telling ours from one that must not be opened.
 *
 * The file is always as long as LMDB's map, with its unused end as a hole. LMDB alone does not write pages that a
 * transaction took and freed again, so a sound file could end before its last page and look cut short. */
#ifndef DATA_FILE_H
#define DATA_FILE_H

#include <lmdb.h>

#include "data_folder.h"
#include "disk.h"

#define DATA_FILE_FORMAT 1

typedef struct {
    MDB_env *env; /* NULL while it is closed. */
    MDB_dbi tables[DISK_TABLE_COUNT];
} data_file;

/* Creates the file if there is none. Otherwise checks, without writing, that it is whole and of our format. */
bool data_file_prepare(const data_folder *folder, problem *why);

/* Checks it likewise, and leaves it open. Only beside a server does it touch the lock file. Close it either way. */
bool data_file_open_to_read(data_file *file, const data_folder *folder, bool beside_server, problem *why);

/* Both return LMDB's code, and no transaction may be open. After a failure, close the file. */
int data_file_open(data_file *file, const data_folder *folder);
int data_file_map_all(const data_file *file);

/* Lengthens the file by a share of its size and at least `wanted_bytes`. The room can be used once it is mapped. */
int data_file_lengthen(const data_file *file, size_t wanted_bytes);

void data_file_close(data_file *file);

#endif
