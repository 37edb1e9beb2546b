/* The data folder, held by one process at a time. */
#ifndef DATA_FOLDER_H
#define DATA_FOLDER_H

#include <limits.h>

#include "problem.h"

#define DATA_FILE_NAME "data.mdb" /* LMDB's own names, so that its tools work on the folder. */
#define DATA_LOCK_NAME "lock.mdb"
#define DATA_DRAFT_NAME "unfinished" /* The folder in which a backup or an import is written until it is whole. */
#define DATA_FILE_MODE 0660

typedef struct {
    char text[PATH_MAX];
} data_path;

typedef struct {
    char *path;
    int descriptor; /* Holds the lock. */
} data_folder;

/* Creates the folder if need be, locks it, and checks that it can be written. Close it whatever the result. */
bool data_folder_open(data_folder *folder, const char *path, problem *why);

/* Creates nothing. Keeps a server from starting on the folder, unless one has it already. Close it either way. */
bool data_folder_open_to_read(data_folder *folder, const char *path, bool *has_server_out, problem *why);
void data_folder_close(data_folder *folder);

data_path data_folder_join(const data_folder *folder, const char *name);

#endif
