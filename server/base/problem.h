/* Why something failed, as one line for a person: the place, the cause, and what to do. */
#ifndef PROBLEM_H
#define PROBLEM_H

#include <stdarg.h>
#include <stdbool.h>

typedef struct {
    char text[512];
} problem;

/* Both return false, for `return problem_set(...)`. Long text is cut between characters, and stays UTF-8. */
__attribute__((format(printf, 2, 3))) bool problem_set(problem *why, const char *format, ...);
__attribute__((format(printf, 2, 0))) bool problem_set_list(problem *why, const char *format, va_list arguments);

/* What to append to Lua's message if it names a stray character by its first byte, as in <\194>. Otherwise "". */
const char *problem_stray_character_hint(const char *lua_message);

/* Finds the known name closest to a misspelt one. Start with {.misspelt = name}; `best` stays NULL if none is close. */
typedef struct {
    const char *misspelt, *best;
    int distance;
} suggestion;

void suggestion_consider(suggestion *search, const char *known);
void problem_suggest(problem *why, const suggestion *search); /* Appends "; did you mean 'x'?" if there is one. */

#endif
