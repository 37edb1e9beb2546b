#include "text_lines.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#define UTF8_MARK "\xEF\xBB\xBF"

static void detect_encoding(text_lines *text) {
    const int first = getc(text->in), second = getc(text->in);
    const bool little_mark = first == 0xFF && second == 0xFE, big_mark = first == 0xFE && second == 0xFF;
    text->encoding = little_mark || (first > 0 && second == 0) ? TEXT_UTF16_LITTLE
                     : big_mark || (first == 0 && second > 0)  ? TEXT_UTF16_BIG
                                                               : TEXT_UTF8;
    text->ahead[1] = first;
    text->ahead[0] = second;
    text->ahead_count = 2;
}

static int next_byte(text_lines *text) {
    return text->ahead_count > 0 ? text->ahead[--text->ahead_count] : getc_unlocked(text->in);
}

static int next_unit(text_lines *text) {
    const int first = next_byte(text);
    if (text->encoding == TEXT_UTF8 || first == EOF) {
        return first;
    }
    const int second = next_byte(text);
    if (second == EOF) {
        return EOF;
    }
    return text->encoding == TEXT_UTF16_BIG ? first << 8 | second : second << 8 | first;
}

static bool convert(buffer *line, const char *encoding, problem *why) {
    buffer converted = {0};
    size_t left = line->size, room = 3 * line->size;
    char *from = (char *)line->data, *to = (char *)buffer_extend(&converted, room);
    iconv_t converter = iconv_open("UTF-8", encoding);
    const bool opened = (intptr_t)converter != -1;
    const bool done = opened && iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    if (opened) {
        iconv_close(converter);
    }
    converted.size -= room;
    buffer_free(line);
    *line = converted;
    return done || problem_set(why, "it cannot be read as %s; save the file as UTF-8", encoding);
}

bool text_lines_next(text_lines *text, problem *why) {
    if (text->encoding == TEXT_UNKNOWN) {
        detect_encoding(text);
    }
    const size_t unit_bytes = text->encoding == TEXT_UTF8 ? 1 : 2, mark_bytes = strlen(UTF8_MARK);
    buffer *line = &text->line;
    line->size = 0;
    text->number++;
    int unit = next_unit(text);
    if (text->after_return && unit == '\n') {
        unit = next_unit(text);
    }
    for (; unit != EOF && unit != '\n' && unit != '\r'; unit = next_unit(text)) {
        if (line->size >= TEXT_MAX_LINE_BYTES) {
            return problem_set(why, "the line is longer than %d bytes", TEXT_MAX_LINE_BYTES);
        }
        bytes_write_big(buffer_extend(line, unit_bytes), (uint64_t)unit, unit_bytes);
    }
    text->after_return = unit == '\r';
    text->ended = unit == EOF;
    if (ferror(text->in)) {
        return problem_set(why, "cannot read it: %s", strerror(errno));
    }
    if (unit_bytes == 2 && line->size > 0 && !convert(line, "UTF-16BE", why)) {
        return false;
    }
    if (text->may_be_ansi && !slice_is_text(buffer_slice(line)) && !memchr(line->data, 0, line->size) &&
        !convert(line, "WINDOWS-1252", why)) {
        return false;
    }
    if (slice_starts_with(buffer_slice(line), (slice){(const uint8_t *)UTF8_MARK, mark_bytes})) {
        line->size -= mark_bytes;
        memmove(line->data, line->data + mark_bytes, line->size);
    }
    return true;
}
