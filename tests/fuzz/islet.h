/* A world of two cells with one of everything, whose real server starts afresh for each input. */
#ifndef ISLET_H
#define ISLET_H

#include "fuzz.h"
#include "harness.h"

#define ISLET_CALL "call stock {\"items\":[{\"kind\":\"ore\",\"count\":2}]} --key first" /* It was made. */

typedef struct {
    harness *rig;
    const content *base;
    buffer stored;    /* A batch that writes what `islet_play` left on the disk. */
    client_link link; /* A client's, with no library behind it. Each packet that it is sent must decode. */
    bool connected;
    int64_t wall_ms; /* When it was made. */
} islet;

typedef enum { ISLET_GUESTS, ISLET_TOKENS } islet_access;

void islet_create(islet *land, islet_access access);         /* Leaves the server down, and the disk empty. */
bool islet_action(size_t index, terrane_action *action_out); /* They succeed in this order. False past the last. */
void islet_play(const islet *land, harness_client *who);     /* Walks, and does every action. */

void islet_write(const islet *land, slice batch); /* While the server is down. */

/* A run starts with the first and ends with the second: libFuzzer looks for leaks, slowly, after one that leaves memory
 * behind. */
void islet_restore(const islet *land);
void islet_empty(const islet *land);

void islet_start(islet *land); /* At the same wall-clock time for each input, so that a seed's token stays good. */
void islet_connect(islet *land);
void islet_log_in(islet *land, bool with_terrain); /* As "ann", who has played before. */
void islet_run(islet *land, int ticks);
void islet_stop(islet *land); /* Cleanly, which shows that nothing is stuck. */

/* Asserts that it is answered once, with a line of JSON that is a success or has a reason. Release the reply. */
json_t *islet_admin(islet *land, slice line);
void islet_serve(islet *land,
                 bool with_terrain); /* Whatever the disk holds, unless the world refuses it with a reason. */
bool islet_export(const islet *land, char **text_out, problem *why); /* After a verify. Free the text either way. */
void islet_assert_readable(islet *land); /* Starts and stops the server: all that it stored must load. */

#endif
