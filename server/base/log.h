/* The server's log: one line an entry, on stderr, from any thread. Control characters are escaped, so that a player's
 * text cannot forge a line. Entries that share a format share a rate limit. */
#ifndef LOG_H
#define LOG_H

#include <stdint.h>

typedef enum { LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR } log_level;

__attribute__((format(printf, 2, 3))) void log_write(log_level level, const char *format, ...);

#define log_info(...) log_write(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_write(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_write(LOG_LEVEL_ERROR, __VA_ARGS__)

typedef enum { LOG_FORMAT_TEXT, LOG_FORMAT_JSON } log_format;
void log_set_format(log_format format); /* Before other threads start. */

void log_report_dropped(void);    /* Now, rather than with a later entry. */
uint64_t log_dropped_count(void); /* By the rate limit, since the start. */

typedef struct {
    char text[40];
} log_time;

log_time log_now(void); /* Such as 2026-03-01T12:00:00.000Z. */

/* Sends every entry to `sink` instead, or to stderr again for NULL. Call it before other threads start. */
typedef void log_sink(void *context, log_level level, const char *line);
void log_redirect(log_sink *sink, void *context);

#endif
