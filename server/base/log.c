#include "log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "support/bytes.h"

#define MAX_TEXT_BYTES 2048 /* Of one entry before escaping. The rest is cut, and "..." says so. */
#define ESCAPE_BYTES 4      /* \xNN */

/* A process has one stderr, so this is the server's one global. */
static struct {
    log_sink *sink;
    void *context;
} redirection;

void log_redirect(log_sink *sink, void *context) {
    redirection.sink = sink;
    redirection.context = context;
}

/* C0, DEL and C1, and the two separators that some viewers take for the end of a line. */
static bool is_control(const uint8_t *character, size_t size) {
    const uint64_t bytes = bytes_read_big(character, size);
    return bytes < 0x20 || bytes == 0x7f || (bytes >= 0xc280 && bytes <= 0xc29f) || bytes == 0xe280a8 ||
           bytes == 0xe280a9;
}

static void escape(const char *text, char *out) {
    slice rest = {(const uint8_t *)text, strlen(text)};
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

static void print_line(log_level level, const char *text) {
    static const char *const level_names[] = {
        [LOG_LEVEL_INFO] = "info", [LOG_LEVEL_WARNING] = "warning", [LOG_LEVEL_ERROR] = "error"};
    struct timespec now;
    struct tm utc;
    char date[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    /* One call, which holds the stream's lock, so that threads cannot mix their lines. */
    fprintf(stderr, "%s.%03ldZ %s %s\n", date, now.tv_nsec / 1000000, level_names[level], text);
}

void log_write(log_level level, const char *format, ...) {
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
    if (redirection.sink != NULL) {
        redirection.sink(redirection.context, level, escaped);
    } else {
        print_line(level, escaped);
    }
}
