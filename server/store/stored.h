/* Records as LMDB holds them: a value and then its checksum, which also covers where it belongs. */
#ifndef STORED_H
#define STORED_H

#include "data_file.h"

MDB_val stored_bytes(slice bytes);
uint32_t stored_checksum(disk_table table, slice key, slice value);
disk_record stored_check(disk_table table, MDB_val stored_key, MDB_val stored);

/* As disk_view's scan. A record with one flipped bit in its key is visited as damaged, under the key that it had. */
bool stored_scan(const data_file *file, MDB_txn *txn, disk_table table, slice from, disk_visitor *visit, void *context);

#endif
