/* Real rules in a real world on a fake disk, with players who act and a log that is kept. */
#ifndef RULES_RIG_H
#define RULES_RIG_H

#include "fake_disk.h"
#include "player.h"
#include "rules.h"
#include "testing.h"

#define RIG_FAILED "refused: the game's rules failed; the server's log says why"

typedef struct {
    player *login;
    bool joined, answered;
    uint32_t requests;
    buffer reply;
} rig_player;

typedef struct {
    testing_path folder;
    content *base;
    rules *game;
    fake_disk *storage;
    world *w;
    rig_player ann;
    buffer log, events, mistakes; /* Lines, as text. */
} rig;

/* cmocka fixtures. Time stands still, and "ann" has joined. The small world is flat and is spelled out in the C file.
 */
int rig_open_small_world(void **state);
int rig_open_default_world(void **state);
int rig_close(void **state);

void rig_tick(rig *r, int ticks);
void rig_advance(rig *r, int64_t seconds);
void rig_restart(rig *r);
void rig_join(rig *r, rig_player *who, const char *account);
void rig_leave(rig *r, rig_player *who);

/* Reloads from pairs of path and text that end with NULL. Returns the mistakes, one a line: "" on success. */
const char *rig_try_files(rig *r, const char *const *paths_and_texts);
const char *rig_try_rules(rig *r, const char *text); /* As rules/main.lua. */
void rig_load(rig *r, const char *text);             /* The same, and it must succeed. */

/* The reply as text, such as `[1,"a",{k=true}]` or `refused: why`, until the player's next one. */
const char *rig_act(rig *r, rig_player *who, world_action action);
const char *rig_do(rig *r, const char *action_name); /* By ann. */

/* Loads `before` with `body` as an action's handler on the next line, and has ann do it. */
const char *rig_run_after(rig *r, const char *before, const char *body);
const char *rig_run(rig *r, const char *body);

/* The handler must fail as an error, and log `part`. */
void rig_assert_fails(rig *r, const char *before, const char *body, const char *part);

const char *rig_text(buffer *text);
pose rig_pose(double x, double y, double z);

#endif
