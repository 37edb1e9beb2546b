/* Turns a finished journal into named checks. These read nothing but the journal. */
#ifndef JUDGE_H
#define JUDGE_H

#include "journal.h"
#include "report.h"

void judge_trail(const journal *notes, report *out);
void judge_changes(const journal *notes, report *out);   /* a */
void judge_precision(const journal *notes, report *out); /* b */
void judge_rebases(const journal *notes, report *out);   /* c */
void judge_memory(const journal *notes, report *out);    /* d */
void judge_time(const journal *notes, report *out);      /* e */
void judge_storage(const journal *notes, report *out);   /* f */
void judge_coverage(const journal *notes, report *out);  /* g */

double memory_ratio(const footprint *memory, int64_t bytes); /* To the first full view. 0 if that is unknown. */

static inline double units_as_m(int64_t units) {
    return (double)units / TERRANE_UNITS_PER_M;
}

#endif
