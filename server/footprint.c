#include "footprint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#include "support/allocator.h"
#include "support/integer.h"

#define WORKER_COUNT "2"
#define MIN_TRIM_PERIOD_MS 500
#define MAX_TRIM_PERIOD_MS 10000
#define TRIM_TIME_SHARE 500 /* A large heap is slow to trim, so it is trimmed less often: for 1/500 of the time. */

void footprint_configure(void) {
    setenv("UV_THREADPOOL_SIZE", WORKER_COUNT, 0);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* A huge page keeps 2 MB resident for one live byte. */
    allocator_keep_heap_small();
}

static uint64_t cpu_ns(clockid_t clock) {
    struct timespec used;
    clock_gettime(clock, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

uint64_t footprint_thread_cpu_ns(void) {
    return cpu_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* Not the wall clock: on a busy machine, one wait for the processor would put the next trim off by seconds. */
uint64_t footprint_trim(game *server) {
    const uint64_t started_ns = footprint_thread_cpu_ns();
    game_trim(server);
    allocator_trim();
    const uint64_t period_ms = (footprint_thread_cpu_ns() - started_ns) * TRIM_TIME_SHARE / 1000000;
    return (uint64_t)integer_clamp((int64_t)period_ms, MIN_TRIM_PERIOD_MS, MAX_TRIM_PERIOD_MS);
}

static int64_t field_bytes(const char *line, const char *name) {
    return strncmp(line, name, strlen(name)) == 0 ? strtoll(line + strlen(name), NULL, 10) * 1024 : 0;
}

footprint footprint_measure(void) {
    footprint measured = {.cpu_s = (double)cpu_ns(CLOCK_PROCESS_CPUTIME_ID) / 1e9};
    FILE *status = fopen("/proc/self/status", "re");
    if (status == NULL) {
        return measured;
    }
    char line[256];
    while (fgets(line, sizeof(line), status) != NULL) {
        measured.anon_bytes += field_bytes(line, "RssAnon:");
        measured.mapped_bytes += field_bytes(line, "RssFile:") + field_bytes(line, "RssShmem:");
    }
    fclose(status);
    return measured;
}
