/* The checks on memory, each against the first full view. */
#include <inttypes.h>

#include "judge.h"

#define PEAK_LIMIT_PERCENT 30
#define HOME_LIMIT_PERCENT 5

double memory_ratio(const footprint *memory, int64_t bytes) {
    return memory->first_view_bytes > 0 ? (double)bytes / (double)memory->first_view_bytes : 0;
}

static void judge_growth(report *out, const char *name, const footprint *memory, int64_t bytes, int limit_percent) {
    if (TERRANE_SANITIZED) {
        report_skip(out, name, "a sanitizer build holds on to freed memory; use a release build");
        return;
    }
    report_check(out, name, bytes > 0 && bytes * 100 <= memory->first_view_bytes * (100 + limit_percent),
                 "%" PRId64 " kB against %" PRId64 " kB: %+.1f %%, of +%d %% allowed", bytes / 1024,
                 memory->first_view_bytes / 1024, (memory_ratio(memory, bytes) - 1) * 100, limit_percent);
}

void judge_memory(const journal *notes, report *out) {
    const footprint *server = &notes->server_memory, *client = &notes->client_memory;
    out->heading = "d. Memory (RssAnon) against the first full view";
    judge_growth(out, "server_memory_peak", server, server->peak_bytes, PEAK_LIMIT_PERCENT);
    judge_growth(out, "server_memory_home", server, server->home_bytes, HOME_LIMIT_PERCENT);
    judge_growth(out, "client_memory_peak", client, client->peak_bytes, PEAK_LIMIT_PERCENT);
    judge_growth(out, "client_memory_home", client, client->home_bytes, HOME_LIMIT_PERCENT);
}
