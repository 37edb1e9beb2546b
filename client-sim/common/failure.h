/* Why a command could not go on, as one line for its user. */
#ifndef FAILURE_H
#define FAILURE_H

#include <stdbool.h>

/* All zero is no failure. */
typedef struct {
    char text[512];
} failure;

/* Keeps the first cause, since later ones follow from it. Returns false, for `return fail_with(...)`. */
__attribute__((format(printf, 2, 3))) bool fail_with(failure *why, const char *format, ...);
bool has_failed(const failure *why);

#endif
