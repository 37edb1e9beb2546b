/* A temporary folder that goes away however this process ends: a small keeper process waits to remove it. */
#ifndef SCRATCH_H
#define SCRATCH_H

#include <sys/types.h>

#include "failure.h"

typedef struct {
    char path[256];
    pid_t keeper; /* 0 when there is no folder. */
    int lifeline; /* The folder lasts until every process that holds this descriptor has closed it or died. */
} scratch;

bool scratch_create(scratch *folder, failure *why);
void scratch_remove(scratch *folder); /* Returns once it is gone. Accepts one that is all zero. */

#endif
