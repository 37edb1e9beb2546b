/* The step of a start that makes the data folder fit the world folder. */
#ifndef PATCHING_H
#define PATCHING_H

#include "migrations.h"
#include "store.h"

/* Before anything else uses the store. Logs what it did. On failure the data is as it was. */
bool patching_run(content *base, migrations *steps, store *storage, const char *folder, bool accepts_other_world,
                  problem *why);

#endif
