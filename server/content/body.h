/* How a kind moves: the mover's parameters, each either fixed or read from one of its props. */
#ifndef BODY_H
#define BODY_H

#include "terrane/move.h"

#define BODY_PARAMETER_COUNT 10

typedef enum { BODY_LENGTH, BODY_SPEED, BODY_ACCELERATION, BODY_ANGLE, BODY_FLAG } body_measure;

typedef struct {
    const char *name;
    body_measure measure;
    double min, max; /* In metres, seconds and degrees. */
    size_t offset;   /* In a terrane_move_def. */
} body_parameter;

extern const body_parameter body_parameters[BODY_PARAMETER_COUNT];

typedef struct {
    const struct prop *source;
    uint32_t parameter; /* Its index in body_parameters. */
} body_binding;

typedef struct {
    terrane_move_def move;
    const body_binding *bindings;
    uint32_t binding_count;
    bool stores_steps; /* Otherwise it returns to where it was last put once nobody watches it. */
} body_def;

/* Sets a parameter from its prop's value, which is in the world file's units, within the parameter's limits. */
void body_apply(terrane_move_def *move, const body_binding *binding, terrane_value value);

#endif
