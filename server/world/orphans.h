/* The diffs that are set aside, since the world folder no longer has their object. */
#ifndef ORPHANS_H
#define ORPHANS_H

#include "loose_record.h"
#include "world.h"

/* A placed object's id is a hash, so its name is kept in a meta record for as long as it is an orphan. */
typedef struct {
    char text[256];
} orphan_name;

bool orphan_name_read(const disk_view *view, terrane_id id, orphan_name *name_out); /* False if none is kept. */
void orphan_name_put(buffer *batch, terrane_id id, const char *name);
void orphan_name_delete(buffer *batch, terrane_id id);

/* For a disk read: visits them in the order of their keys, from `from`, until `visit` returns false. It leaves out
 * markers and what is damaged. `name` may be NULL. */
typedef bool orphan_visitor(void *context, slice key, const loose_record *orphan, const char *name);
bool orphans_scan(const world *w, const disk_view *view, slice from, orphan_visitor *visit, void *context);

typedef struct {
    terrane_id id; /* 0 for all. */
    bool apply;    /* Or else they are only counted. */
    void *context;
    void (*done)(void *context, int64_t count, const char *refusal); /* Once it is durable, and never from the call. */
} orphan_drop_def;

bool orphans_drop(world *w, orphan_drop_def def); /* False, doing nothing, while another drop is under way. */

#endif
