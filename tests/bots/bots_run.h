/* Runs of terrane-sim that several tests share. */
#ifndef BOTS_RUN_H
#define BOTS_RUN_H

#include "sim_run.h"

void bots_assert_passed(sim_run *run);                   /* Waits for it, and frees it. */
void bots_assert_failed(sim_run *run, const char *part); /* Likewise: exit 1, and one line that holds `part`. */
void bots_check_shipped_scripts(const char *bots);
void bots_check_body_scripts(const char *bots);         /* The house, the wolf, the boat and the bow. */
testing_path bots_default_world_with(const char *rule); /* A copy, for the caller to remove. */

/* `duration` is "CONSERVATION_S=SECONDS". */
void bots_check_conservation(const char *bots, const char *duration);
void bots_check_duplication_is_caught(const char *bots, const char *duration);

#endif
