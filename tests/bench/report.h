/* The table that a benchmark prints, a row at a time, and the exit status that follows from it. */
#ifndef REPORT_H
#define REPORT_H

#include <stdbool.h>

typedef enum { REPORT_NO_TARGET, REPORT_UNDER, REPORT_AT_MOST, REPORT_AT_LEAST } report_goal;

typedef struct {
    const char *figure; /* What was measured. */
    const char *unit;   /* Of the three numbers. NULL for a count. */
    double measured;
    const char *baseline_name; /* What the same run measured to compare with, such as "empty". NULL if nothing. */
    double baseline;
    report_goal goal;
    double target;
} report_row;

typedef struct {
    unsigned met, missed;
} report;

report report_begin(const char *title);
void report_add(report *table, report_row row);
/* Prints the totals. Returns the exit status: 1 if a target was missed. */
int report_end(const report *table);

#endif
