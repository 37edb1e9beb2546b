#include "progress.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "process.h"

#define BAR_COLUMNS 32
#define REDRAW_PERIOD_US 100000

progress progress_start(void) {
    const char *terminal = getenv("TERM");
    return (progress){.on_terminal = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0),
                      .start_us = process_now_us()};
}

double progress_elapsed_s(const progress *meter) {
    return (double)(process_now_us() - meter->start_us) / (double)US_PER_S;
}

void progress_restart(progress *meter) {
    meter->tenths_shown = 0;
}

void progress_erase(progress *meter) {
    if (meter->bar_is_drawn) {
        fputs("\r\033[K", stderr);
        meter->bar_is_drawn = false;
    }
}

void progress_note(progress *meter, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    progress_erase(meter);
    fprintf(stderr, "%5.1f s  %s\n", progress_elapsed_s(meter), text);
}

void progress_show(progress *meter, double done, double total, const char *unit) {
    const double share = fmin(done / total, 1);
    const int tenths = (int)(share * 10);
    if (meter->on_terminal ? process_now_us() < meter->drawn_us + REDRAW_PERIOD_US : tenths <= meter->tenths_shown) {
        return;
    }
    meter->drawn_us = process_now_us();
    meter->tenths_shown = tenths;
    meter->bar_is_drawn = meter->on_terminal;

    char bar[BAR_COLUMNS + 1] = {0};
    memset(bar, '.', BAR_COLUMNS);
    memset(bar, '#', (size_t)(share * BAR_COLUMNS));
    fprintf(stderr, "%s%5.1f s  [%s] %3d %%  %.1f of %.1f %s%s", meter->on_terminal ? "\r" : "",
            progress_elapsed_s(meter), bar, (int)(share * 100), done, total, unit,
            meter->on_terminal ? "\033[K" : "\n");
}
