/* The objects in memory that have something due, in a binary heap by time and then id. */
#ifndef SCHEDULE_H
#define SCHEDULE_H

#include "object_private.h"

typedef struct {
    int64_t due_us;
    object *thing;
} appointment;

typedef ARRAY(appointment) schedule;

void schedule_set(schedule *heap, object *thing, int64_t due_us); /* TIME_NEVER takes it off. */
appointment schedule_first(const schedule *heap);                 /* Due at TIME_NEVER if there is none. */

#endif
