#include "process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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
