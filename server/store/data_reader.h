/* One consistent state of a data folder, read-only, whether or not a server is running on it. It is for a process other
 * than the server's: there a long read would keep the map from growing, and LMDB forbids opening a file twice. */
#ifndef DATA_READER_H
#define DATA_READER_H

#include "data_file.h"

typedef struct {
    data_folder folder;
    data_file file;
    MDB_txn *txn;
} data_reader;

bool data_reader_open(data_reader *reader, const char *folder, problem *why); /* Close it whatever the result. */
void data_reader_close(data_reader *reader);
disk_view data_reader_view(data_reader *reader); /* Its scans may be nested. */

/* Copies the latest state of one data folder, without its free pages, to a new or empty one. */
bool data_backup(const char *folder, const char *to_folder, int64_t *bytes_out, problem *why);

#endif
