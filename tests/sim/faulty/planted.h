/* What the wrappers share. The linker sends each call of NAME to __wrap_NAME, and __real_NAME is the original. */
#ifndef PLANTED_H
#define PLANTED_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Declares real_NAME and wrapped_NAME with the type of NAME. */
#define WRAP(name)                                                                                                     \
    __typeof__(name) real_##name __asm__("__real_" #name);                                                             \
    __typeof__(name) wrapped_##name __asm__("__wrap_" #name)

static inline bool planted(const char *fault) {
    const char *chosen = getenv("PLANTED_FAULT");
    return chosen && strcmp(chosen, fault) == 0;
}

#endif
