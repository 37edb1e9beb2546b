#include "process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#define SPARE_DESCRIPTORS 64

int64_t process_now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * US_PER_S + now.tv_nsec / 1000;
}

void process_pause_us(int64_t duration_us) {
    const struct timespec duration = {.tv_sec = duration_us / US_PER_S, .tv_nsec = duration_us % US_PER_S * 1000};
    nanosleep(&duration, NULL);
}

int64_t process_rss_anon_bytes(void) {
    static const char label[] = "RssAnon:";
    FILE *status = fopen("/proc/self/status", "re");
    if (!status) {
        return 0;
    }
    int64_t bytes = 0;
    char line[256];
    while (bytes == 0 && fgets(line, sizeof line, status)) {
        if (strncmp(line, label, strlen(label)) == 0) {
            bytes = strtoll(line + strlen(label), NULL, 10) * 1024;
        }
    }
    fclose(status);
    return bytes;
}

bool process_allow_sockets(size_t bots, failure *why) {
    const rlim_t needed = bots + SPARE_DESCRIPTORS;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed) {
        return true;
    }
    limit.rlim_cur = needed;
    return setrlimit(RLIMIT_NOFILE, &limit) == 0 ||
           fail_with(why, "%ju bots need %ju open files, and the limit is %ju; raise it with ulimit -n",
                     (uintmax_t)bots, (uintmax_t)needed, (uintmax_t)limit.rlim_max);
}
