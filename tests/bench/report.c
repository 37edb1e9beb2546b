#include "report.h"

#include <math.h>
#include <stdio.h>

#define ROW_FORMAT "%-62s %13s  %-28s %-16s %s\n"

typedef struct {
    char text[64];
} amount;

static amount amount_of(const char *before, double value, const char *unit) {
    const int decimals = value == floor(value) || fabs(value) >= 100 ? 0 : fabs(value) >= 10 ? 1 : 2;
    amount out;
    snprintf(out.text, sizeof out.text, "%s%s%.*f%s%s", before, *before ? " " : "", decimals, value, unit ? " " : "",
             unit ? unit : "");
    return out;
}

/* A measurement that is not a number meets no target. */
static bool is_met(const report_row *row) {
    return row->goal == REPORT_UNDER     ? row->measured < row->target
           : row->goal == REPORT_AT_MOST ? row->measured <= row->target
                                         : row->measured >= row->target;
}

report report_begin(const char *title) {
    printf("%s\n" ROW_FORMAT, title, "figure", "measured", "baseline", "target", "result");
    fflush(stdout);
    return (report){0};
}

void report_add(report *table, report_row row) {
    static const char *const signs[] = {[REPORT_UNDER] = "<", [REPORT_AT_MOST] = "<=", [REPORT_AT_LEAST] = ">="};
    const amount none = {"-"};
    const amount measured = amount_of("", row.measured, row.unit);
    const amount baseline = row.baseline_name ? amount_of(row.baseline_name, row.baseline, row.unit) : none;
    amount target = none;
    const char *result = "-";
    if (row.goal != REPORT_NO_TARGET) {
        target = amount_of(signs[row.goal], row.target, row.unit);
        result = is_met(&row) ? "met" : "MISSED";
        *(is_met(&row) ? &table->met : &table->missed) += 1;
    }
    printf(ROW_FORMAT, row.figure, measured.text, baseline.text, target.text, result);
    fflush(stdout);
}

int report_end(const report *table) {
    printf("%u met, %u missed\n", table->met, table->missed);
    return table->missed > 0;
}
