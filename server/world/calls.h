/* Calls from the studio's backend: a handler of the rules as one transaction, at most once for each key. */
#ifndef CALLS_H
#define CALLS_H

#include "annal.h"
#include "wire/pack.h"

#define CALL_MAX_KEY_BYTES 128
#define CALL_MAX_RESULT_BYTES 16384
#define CALL_KEY_DAYS 90
#define CALL_MAX_KEYS 10000000 /* At which new ones are refused: forgetting one early could grant an order twice. */
#define CALL_MAX_UNDER_WAY 4096

typedef enum {
    CALL_DONE,
    CALL_REFUSED, /* By its handler, or at a border. Like CALL_DONE, this is the key's answer for good. */
    CALL_FAILED,  /* For another reason. The key may be tried again. */
    CALL_INVALID, /* It would fail each time, and says nothing about an earlier call with its key. */
} call_status;

typedef struct {
    call_status status;
    terrane_value result; /* The reason, as text, unless it is done. */
    bool repeated;
} call_outcome;

typedef struct {
    const char *name, *key; /* The key may be NULL. */
    terrane_value arguments;
    void *context;
    void (*applied)(void *context); /* It has been done, and is not durable yet. May be NULL. */
    void (*done)(void *context, const call_outcome *outcome); /* Once, now or when it is durable. */
} call_def;

void calls_start(world *w, const call_def *def); /* The texts are borrowed until it is done, and the value is copied. */

/* What is stored under a key. */
typedef struct {
    int64_t number, wall_ms; /* Its key in the annal. */
    int64_t fingerprint;     /* Of the name and the arguments. */
    bool refused;
    terrane_value result;
} call_record;

void call_record_put(buffer *batch, annal_extent *extent, slice key, const call_record *record);
bool call_record_unpack(unpacker *reader, slice value, call_record *record_out); /* Free its result. */

#endif
