#include "log_limit.h"

#include "support/integer.h"

#define ENTRY_MS (1000 / LOG_PER_SECOND)

static log_kind *find_kind(log_limit *limit, log_level level, const char *format) {
    for (size_t i = 0; i < limit->kind_count; i++) {
        if ((limit->kinds[i].level == level && limit->kinds[i].format == format) || i == LOG_MAX_KINDS - 1) {
            return &limit->kinds[i];
        }
    }
    limit->kinds[limit->kind_count] = (log_kind){.level = level, .format = format};
    return &limit->kinds[limit->kind_count++];
}

bool log_limit_admits(log_limit *limit, log_level level, const char *format, int64_t now_ms) {
    log_kind *kind = find_kind(limit, level, format);
    const int64_t rested_ms = integer_max(kind->rested_ms, now_ms) + ENTRY_MS;
    if (rested_ms - now_ms <= LOG_BURST * ENTRY_MS) {
        kind->rested_ms = rested_ms;
        return true;
    }
    if (kind->unreported++ == 0) {
        kind->report_ms = now_ms + LOG_REPORT_MS;
    }
    limit->dropped++;
    return false;
}

uint64_t log_limit_take_report(log_limit *limit, int64_t now_ms, const char **format_out) {
    for (log_kind *kind = limit->kinds; kind < limit->kinds + limit->kind_count; kind++) {
        const uint64_t count = kind->unreported;
        if (count > 0 && now_ms >= kind->report_ms) {
            kind->unreported = 0;
            *format_out = kind->format;
            return count;
        }
    }
    return 0;
}
