/* Makes stored data fit a changed world folder. All of it is one batch, so a crash leaves the data either as it was or
 * wholly patched, and a dry run is the same work with the batch thrown away. See docs/patches.md. */
#ifndef PATCH_H
#define PATCH_H

#include <jansson.h>

#include "lineage.h"
#include "migrations.h"

#define PATCH_MAX_LISTED 1000
#define PATCH_ACCEPT_FLAG "accept-other-world"
#define PATCH_OLD_WORLD_FLAG "old-world"

typedef struct {
    const content *base;
    const content *old_base; /* The world that the data fits, for its ground. May be NULL. */
    migrations *steps;
    const char *data_folder; /* Where the names of formerly placed objects may be found. May be NULL. */
    bool accepts_other_world;
    bool is_dry_run; /* It then looks at every record, even if the world is unchanged or is another one. */
} patch_def;

typedef struct {
    int64_t count;
    json_t *rows; /* The first PATCH_MAX_LISTED. */
} patch_listing;

typedef struct {
    buffer batch;     /* Empty if the data fits already. */
    bool has_scanned; /* Or else all that follows is empty. */
    int64_t diffs, applying, moved, renamed, migrated, restored, damaged;
    patch_listing orphaned, buried, floating;
    json_t *migrations; /* The paths of those that run. */
} patch;

/* False if the data cannot be used with this world, or is another world's. Free the result either way. */
bool patch_plan(const patch_def *def, const disk_view *view, patch *result_out, problem *why);
void patch_free(patch *result);

/* patch_report.c */

void patch_describe(const patch *result, json_t *out); /* Adds its fields. */

/* For a person. A warning is about what needs their attention. */
typedef void patch_line_sink(bool is_warning, const char *line);
void patch_tell(const patch *result, patch_line_sink *take);

#endif
