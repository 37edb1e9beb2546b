/* What every test includes: cmocka with the headers that it needs first, seeded randomness and scratch folders. */
#ifndef TESTING_H
#define TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Set `state` to a seed. The same seed gives the same numbers everywhere. */
typedef struct {
    uint64_t state;
} testing_random;

uint64_t testing_next(testing_random *random);
int64_t testing_between(testing_random *random, int64_t low, int64_t high); /* Both ends included. */
bool testing_chance(testing_random *random, int percent);

typedef struct {
    char text[512];
} testing_path;

testing_path testing_make_folder(void); /* New and empty, under TMPDIR. */
void testing_remove_folder(const testing_path *folder);
testing_path testing_join(const testing_path *folder, const char *name);
void testing_write_file(const testing_path *folder, const char *name, const char *text); /* Makes folders on the way. */

char *testing_read_file(const char *path); /* All of it, with a NUL after it. Free it. */

/* Fails the test, showing both, unless `text` holds `part`. */
void testing_assert_contains(const char *text, const char *part);

#endif
