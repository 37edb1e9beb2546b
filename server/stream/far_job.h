/* Makes and encodes one version of a far tile on a worker, with the update that leads to it from the one before. */
#ifndef FAR_JOB_H
#define FAR_JOB_H

#include "world.h"

typedef struct {
    buffer ground;  /* Of a first version only: later changes reach it as heights. */
    buffer far;     /* Empty if the terrain is damaged, and `why` says how. */
    buffer change;  /* For those who have the version before. Empty if that is the same. */
    uint64_t batch; /* It has every change up to this batch, and maybe later ones. */
    problem why;
} far_version;

typedef struct {
    const world *w;
    disk storage;
    terrane_tile tile;
    slice before; /* The far message of the last version, or empty. It must last until `done`. */
    void *context;
    void (*done)(void *context, terrane_tile tile, far_version *made); /* Takes it over. */
} far_job_def;

void far_job_start(const far_job_def *def);
void far_version_destroy(far_version *version); /* Accepts NULL. */

#endif
