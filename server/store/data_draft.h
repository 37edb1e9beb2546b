/* A new data folder that is filled all or not at all. Its data file is written in a folder inside it, and moved up
 * once it is whole. A server refuses a folder that holds only that inner one. */
#ifndef DATA_DRAFT_H
#define DATA_DRAFT_H

#include "data_folder.h"

typedef struct {
    data_folder folder, work;
    bool is_new; /* The folder was made for this. */
} data_draft;

/* Refuses a folder that holds anything but an earlier draft. Close it whatever the result. */
bool data_draft_open(data_draft *draft, const char *path, problem *why);
bool data_draft_finish(data_draft *draft, problem *why); /* Once the file in `work` is synced and closed. */
void data_draft_close(data_draft *draft);                /* Removes what was not finished. */

#endif
