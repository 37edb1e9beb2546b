#include "log.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "log_limit.h"
#include "support/bytes.h"

#define MAX_TEXT_BYTES 2048 /* Of one entry before escaping. The rest is cut, and "..." says so. */
#define ESCAPE_BYTES 4      /* \xNN */

/* A process has one stderr, so this is the server's one global. */
static struct {
    log_sink *sink;
    void *context;
    log_format format;
    pthread_mutex_t lock; /* Guards the limit. */
    log_limit limit;
} the_log = {.lock = PTHREAD_MUTEX_INITIALIZER};

void log_redirect(log_sink *sink, void *context) {
    the_log.sink = sink;
    the_log.context = context;
}

void log_set_format(log_format format) {
    the_log.format = format;
}

/* C0, DEL and C1, and the two separators that some viewers take for the end of a line. */
static bool is_control(const uint8_t *character, size_t size) {
    const uint64_t bytes = bytes_read_big(character, size);
    return bytes < 0x20 || bytes == 0x7f || (bytes >= 0xc280 && bytes <= 0xc29f) || bytes == 0xe280a8 ||
           bytes == 0xe280a9;
}

static void escape(const char *text, char *out) {
    slice rest = slice_of_text(text);
    while (rest.size > 0) {
        size_t size = slice_character_size(rest);
        if (size > 0 && !is_control(rest.data, size)) {
            out = mempcpy(out, rest.data, size);
        } else {
            size = 1;
            out += rest.data[0] == '\n' ? sprintf(out, "\\n") : sprintf(out, "\\x%02x", rest.data[0]);
        }
        rest = (slice){rest.data + size, rest.size - size};
    }
    *out = '\0';
}

log_time log_now(void) {
    struct timespec now;
    struct tm utc;
    log_time stamp;
    clock_gettime(CLOCK_REALTIME, &now);
    const size_t size = strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    snprintf(stamp.text + size, sizeof stamp.text - size, ".%03ldZ", now.tv_nsec / 1000000);
    return stamp;
}

/* Escaped text is UTF-8 with no control character, so JSON needs only these two more. */
static void quote(const char *text, char *out) {
    for (; *text; *out++ = *text++) {
        if (*text == '"' || *text == '\\') {
            *out++ = '\\';
        }
    }
    *out = '\0';
}

/* One call of fprintf, which holds the stream's lock, so that threads cannot mix their lines. */
static void print_line(log_level level, const char *text) {
    static const char *const level_names[] = {
        [LOG_LEVEL_INFO] = "info", [LOG_LEVEL_WARNING] = "warning", [LOG_LEVEL_ERROR] = "error"};
    if (the_log.format == LOG_FORMAT_TEXT) {
        fprintf(stderr, "%s %s %s\n", log_now().text, level_names[level], text);
        return;
    }
    char quoted[MAX_TEXT_BYTES * (ESCAPE_BYTES + 1)];
    quote(text, quoted);
    fprintf(stderr, "{\"time\":\"%s\",\"level\":\"%s\",\"message\":\"%s\"}\n", log_now().text, level_names[level],
            quoted);
}

static void report_dropped(int64_t now_ms) {
    for (;;) {
        const char *format;
        pthread_mutex_lock(&the_log.lock);
        const uint64_t count = log_limit_take_report(&the_log.limit, now_ms, &format);
        pthread_mutex_unlock(&the_log.lock);
        if (count == 0) {
            return;
        }
        char text[MAX_TEXT_BYTES];
        snprintf(text, sizeof text, "left out %" PRIu64 " entries of the form '%s'", count, format);
        print_line(LOG_LEVEL_WARNING, text);
    }
}

void log_report_dropped(void) {
    report_dropped(INT64_MAX);
}

uint64_t log_dropped_count(void) {
    pthread_mutex_lock(&the_log.lock);
    const uint64_t count = the_log.limit.dropped;
    pthread_mutex_unlock(&the_log.lock);
    return count;
}

static bool is_admitted(log_level level, const char *format) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    report_dropped(now_ms);
    pthread_mutex_lock(&the_log.lock);
    const bool admitted = log_limit_admits(&the_log.limit, level, format, now_ms);
    pthread_mutex_unlock(&the_log.lock);
    return admitted;
}

void log_write(log_level level, const char *format, ...) {
    if (the_log.sink == NULL && !is_admitted(level, format)) {
        return;
    }
    char text[MAX_TEXT_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (length >= MAX_TEXT_BYTES) {
        memcpy(text + sizeof text - sizeof "...", "...", sizeof "...");
    }

    char escaped[MAX_TEXT_BYTES * ESCAPE_BYTES];
    escape(text, escaped);
    if (the_log.sink != NULL) {
        the_log.sink(the_log.context, level, escaped);
    } else {
        print_line(level, escaped);
    }
}
