/* Progress on stderr: a bar that is redrawn on a terminal, and plain lines anywhere else. */
#ifndef PROGRESS_H
#define PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool on_terminal, bar_is_drawn;
    int64_t start_us, drawn_us;
    int tenths_shown;
} progress;

progress progress_start(void);
__attribute__((format(printf, 2, 3))) void progress_note(progress *meter, const char *format, ...); /* A line. */

/* Call it as often as is convenient: it prints ten times a second at most, or at each tenth of the way. */
void progress_show(progress *meter, double done, double total, const char *unit);
void progress_restart(progress *meter); /* For the next part of the work, which is shown from its beginning. */
void progress_erase(progress *meter);   /* Before anything else is printed. */
double progress_elapsed_s(const progress *meter);

#endif
