/* The open tables: checksummed records, read by any thread and written by one. */
#ifndef DATABASE_H
#define DATABASE_H

#include "data_folder.h"
#include "disk.h"

typedef struct database database;

database *database_open(const data_folder *folder, problem *why); /* Borrows the folder, whose file is prepared. */
void database_close(database *db);                                /* Accepts NULL. */

void database_read(database *db, disk_read *read); /* Runs it on this thread. */

/* Applies the batches durably, in one transaction. After a failure the next call must bring the same batches. */
bool database_commit(database *db, const buffer *batches, size_t count, problem *why);

#endif
