/* The server's log: one line an entry, on stderr, from any thread. Control characters are escaped, so that a player's
 * text cannot forge a line. */
#ifndef LOG_H
#define LOG_H

typedef enum { LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR } log_level;

__attribute__((format(printf, 2, 3))) void log_write(log_level level, const char *format, ...);

#define log_info(...) log_write(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_write(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_write(LOG_LEVEL_ERROR, __VA_ARGS__)

/* Sends entries to `sink` instead, or to stderr again for NULL. Call it before other threads start. */
typedef void log_sink(void *context, log_level level, const char *line);
void log_redirect(log_sink *sink, void *context);

#endif
