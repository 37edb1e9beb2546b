/* Plays a game through real clients. Arguments are JSON, written with ' in place of ". */
#ifndef PLAY_H
#define PLAY_H

#include "harness.h"

#define HOUR_S 3600
#define PLAY_KIT "8 wood, 1 axe"

/* Two new players, who stand together on the default world's spawn point. Time stands still. */
typedef struct {
    harness *rig;
    harness_client *ann, *bob;
} play;

play *play_begin(harness_def def);
int play_setup(void **state); /* For cmocka, in the default world. */
int play_teardown(void **state);
#define PLAY_TEST(name) cmocka_unit_test_setup_teardown(name, play_setup, play_teardown)

harness_client *play_join(harness *rig, const char *account); /* With a short view, which is quick to generate. */
void play_restart_after_crash(play *at);                      /* And both are back in the game. */

/* `arguments` may be NULL. */
uint32_t play_send(harness_client *who, terrane_action action, const char *arguments);
terrane_reply play_await(harness *rig, const harness_client *who, uint32_t request);

/* Each waits for the reply. The first asserts that it was done, and the second gives the reason why it was not. */
terrane_value play_do(harness *rig, harness_client *who, const char *name, terrane_id target, const char *arguments);
const char *play_refused(harness *rig, harness_client *who, const char *name, terrane_id target, const char *arguments);

terrane_reply play_try_build(harness *rig, harness_client *who, const char *kind_name, int east_m);
terrane_id play_build(harness *rig, harness_client *who, const char *kind_name, int east_m);

/* Through the admin interface. `prop_name` is "inventory" or "items". */
void play_fill(harness *rig, terrane_id holder, const char *prop_name, const char *stacks);
bool play_exists(harness *rig, terrane_id id);
const json_t *play_props(harness *rig, terrane_id id); /* Until the next admin command. */

/* Stacks as text, such as "8 wood, 1 axe". */
typedef struct {
    char text[1024];
} stock;

stock play_stored(harness *rig, terrane_id holder);            /* As the server has them. */
stock play_seen(const harness_client *who, terrane_id holder); /* "hidden" if the client has no such prop. */

#define assert_stored(rig, holder, expected) assert_string_equal(play_stored(rig, holder).text, expected)
#define assert_seen(who, holder, expected) assert_string_equal(play_seen(who, holder).text, expected)
#define assert_carries(who, expected) assert_seen(who, harness_player_id(who), expected)

#endif
