/* A real client on a link whose server is the test itself. */
#ifndef STAGE_H
#define STAGE_H

#include "client/link.h"
#include "samples.h"
#include "support/memory.h"

typedef struct {
    link_event_type type;
    buffer packet;
    uint32_t code;
} staged_event;

typedef struct {
    terrane_client *client;
    int64_t now_us;
    buffer out; /* Encode a server's message here, then call stage_deliver. */

    ARRAY(staged_event) events;
    size_t events_taken;
    ARRAY(wire_client_message) sent;
    bool on_the_line;
    int dials;
    buffer calls; /* The callbacks so far, as words. */
} stage;

stage *stage_create(terrane_client_def def);
void stage_destroy(stage *s);

/* A test that is given a stage whose client has dialled, or is playing at 64, 0, 64 on tick 100 with nothing in view.
 */
#define DIALLING_TEST(name) cmocka_unit_test_setup_teardown(name, stage_set_up, stage_tear_down)
#define PLAYING_TEST(name) cmocka_unit_test_setup_teardown(name, stage_set_up_playing, stage_tear_down)
int stage_set_up(void **state);
int stage_set_up_playing(void **state);
int stage_tear_down(void **state);

void stage_pass(stage *s, int64_t duration_ms); /* With one update, at the end. */
void stage_queue(stage *s, link_event_type type, uint32_t code);

/* Each of these ends with an update. */
void stage_deliver(stage *s);
void stage_answer(stage *s); /* Waits for the client to dial, if it has not. */
void stage_hang_up(stage *s, uint32_t code);
void stage_welcome(stage *s, bool resumed);
void stage_ground(stage *s, terrane_tile tile, int32_t height_m);
void stage_far(stage *s, terrane_tile tile); /* With no object, and plain cover. */
void stage_cell(stage *s, terrane_column column, const wire_object *objects, size_t count);
void stage_object(stage *s, wire_object thing);
void stage_own_state(stage *s, wire_own_state own);

void assert_calls(stage *s, const char *expected); /* Since the last time. */
const wire_client_message *stage_last_sent(const stage *s, wire_type type);

#endif
