/* The log's rate limit. Each kind of entry has an allowance of its own, so that a flood of one hides no other. */
#ifndef LOG_LIMIT_H
#define LOG_LIMIT_H

#include <stdbool.h>
#include <stddef.h>

#include "log.h"

#define LOG_BURST 200
#define LOG_PER_SECOND 20
#define LOG_MAX_KINDS 128 /* More than the server has. Further ones would share the last. */
#define LOG_REPORT_MS 1000

typedef struct {
    log_level level;
    const char *format;
    int64_t rested_ms; /* When its allowance will be whole again. */
    uint64_t unreported;
    int64_t report_ms;
} log_kind;

/* All zero is unused. */
typedef struct {
    log_kind kinds[LOG_MAX_KINDS];
    size_t kind_count;
    uint64_t dropped;
} log_limit;

/* The level and the format's address name the kind. */
bool log_limit_admits(log_limit *limit, log_level level, const char *format, int64_t now_ms);

/* Takes the count of one kind whose first unreported drop is LOG_REPORT_MS old. 0 if there is none. */
uint64_t log_limit_take_report(log_limit *limit, int64_t now_ms, const char **format_out);

#endif
