/* The named checks of a run, for people or as JSON. */
#ifndef REPORT_H
#define REPORT_H

#include <jansson.h>
#include <stdbool.h>

#include "failure.h"
#include "support/memory.h"

typedef enum { CHECK_PASSED, CHECK_FAILED, CHECK_SKIPPED } check_outcome;

typedef struct {
    const char *heading, *name;
    check_outcome outcome;
    char detail[320];
} check;

/* All zero is empty. Headings and names are borrowed. */
typedef struct {
    const char *heading; /* For the checks that are added next. */
    ARRAY(check) checks;
} report;

__attribute__((format(printf, 4, 5))) void report_check(report *out, const char *name, bool ok, const char *format,
                                                        ...);
void report_skip(report *out, const char *name, const char *reason);
size_t report_count(const report *checks, check_outcome outcome);

void report_print(const report *checks); /* To stdout. */

/* Adds `checks` and, apart from them so that none can pass for verified, `skipped`. */
void report_add_json(const report *checks, json_t *result);
void report_free(report *checks);

json_t *report_text(const char *text); /* Never NULL, though the text may not be UTF-8. */

/* Says why a command failed, prints its result with `ok` and `error` if asked to, and returns its exit status. Takes
 * the result, which may be NULL. */
int report_conclude(json_t *result, bool as_json, const failure *why);

#endif
