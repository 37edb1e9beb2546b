#include "numerals.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "support/memory.h"

#define MAX_BYTES 80
#define DIGITS "0123456789"
#define MARKS ".,'"
#define GROUP_DIGITS 3

/* Spells a minus as '-', and each way of setting thousands apart but for the point and the comma as '\''. */
static bool to_ascii(const char *text, char out[MAX_BYTES]) {
    static const struct {
        const char *spelling;
        char plain;
    } others[] = {{"\u2212", '-'}, {" ", '\''}, {"\u00a0", '\''}, {"\u202f", '\''}, {"\u2019", '\''}};
    size_t size = 0;
    for (; *text && size < MAX_BYTES - 1; size++) {
        size_t length = 1;
        out[size] = *text;
        for (size_t i = 0; !strchr(DIGITS, *text) && i < COUNT_OF(others); i++) {
            if (strncmp(text, others[i].spelling, strlen(others[i].spelling)) == 0) {
                length = strlen(others[i].spelling);
                out[size] = others[i].plain;
            }
        }
        text += length;
    }
    out[size] = '\0';
    return *text == '\0';
}

static bool starts_group(const char *digits) {
    const size_t count = strspn(digits, DIGITS);
    return 1 <= count && count <= GROUP_DIGITS && *digits != '0';
}

static bool is_group_mark(const char *at, char mark) {
    return *at == mark && strspn(at + 1, DIGITS) == GROUP_DIGITS;
}

/* Removes the marks between thousands, where another mark shows that they are such. Returns the mark, or 0. */
static char ungroup(char *digits) {
    char *at = digits + strspn(digits, DIGITS);
    const char mark = *at;
    if (mark == '\0' || !strchr(MARKS, mark) || !starts_group(digits) || !is_group_mark(at, mark) ||
        (mark != '\'' && !strpbrk(at + 1, MARKS))) {
        return 0;
    }
    for (; is_group_mark(at, mark); at += GROUP_DIGITS) {
        memmove(at, at + 1, strlen(at));
    }
    return mark;
}

static bool parse(const char *text, terrane_value *value_out) {
    char *end;
    errno = 0;
    *value_out = terrane_integer(strtoll(text, &end, 10));
    if (*end != '\0' || errno != 0) {
        *value_out = terrane_number(strtod(text, &end));
    }
    return end != text && *end == '\0' && text[strspn(text, DIGITS "+-.eE")] == '\0' &&
           (value_out->type == TERRANE_INTEGER || isfinite(value_out->as.number));
}

bool numerals_read(numerals *file, const char *text, int line, terrane_value *value_out) {
    char plain[MAX_BYTES];
    if (!to_ascii(text, plain)) {
        return false;
    }
    char *digits = plain + (*plain == '-' || *plain == '+');
    const char group = ungroup(digits);
    char *at = digits + strspn(digits, DIGITS);
    const char mark = *at;
    if (mark == ',') {
        *at = '.';
    }
    if ((group != 0 && mark == group) || !parse(plain, value_out)) {
        return false;
    }
    *at = mark;
    decimal_mark *used = mark == '.' || group == ',' ? &file->point : mark == ',' || group == '.' ? &file->comma : NULL;
    const bool doubtful =
        used && group == 0 && starts_group(digits) && is_group_mark(at, mark) && !at[1 + GROUP_DIGITS];
    if (used && !doubtful) {
        used->is_used = true;
    } else if (used && used->doubt_line == 0) {
        used->doubt_line = line;
        snprintf(used->doubt, sizeof used->doubt, "%.*s", (int)sizeof used->doubt - 1, plain);
    }
    return true;
}

const decimal_mark *numerals_find_doubt(const numerals *file) {
    const decimal_mark *point = &file->point, *comma = &file->comma;
    const bool has_point = point->is_used || point->doubt_line > 0;
    if (comma->doubt_line > 0 && !comma->is_used && (has_point || !file->expects_comma)) {
        return comma;
    }
    return point->doubt_line > 0 && !point->is_used && comma->is_used ? point : NULL;
}
