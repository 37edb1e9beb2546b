#include "words.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "json_line.h"

static bool is_blank(uint8_t byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

/* Decodes the JSON string that starts at `*at`, and moves past it. */
static bool take_quoted(slice line, size_t *at, buffer *word, problem *why) {
    const size_t start = *at;
    json_error_t error;
    json_t *text = json_loadb((const char *)line.data + start, line.size - start,
                              JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);
    if (!text) {
        return problem_set(why, "the quoted word at byte %zu is not a whole JSON string", start + 1);
    }
    buffer_append(word, json_string_value(text), json_string_length(text));
    json_decref(text);
    *at += (size_t)error.position;
    if (*at < line.size && !is_blank(line.data[*at])) {
        return problem_set(why, "the quoted word at byte %zu needs a space after it", start + 1);
    }
    return true;
}

static bool take_word(slice line, size_t *at, buffer *word, problem *why) {
    const size_t start = *at;
    size_t value_start = start; /* Just after the first `=`, once there is one. */
    for (; *at < line.size && !is_blank(line.data[*at]); ++*at) {
        if (line.data[*at] == '"' && *at == value_start) {
            return take_quoted(line, at, word, why);
        }
        if (line.data[*at] == '=' && value_start == start) {
            value_start = *at + 1;
        }
        buffer_append(word, &line.data[*at], 1);
    }
    return true;
}

bool words_split(slice line, word_list *out, problem *why) {
    if (line.size > ADMIN_MAX_LINE_BYTES) {
        return problem_set(why, "the line is longer than %d bytes", ADMIN_MAX_LINE_BYTES);
    }
    if (!slice_is_text(line)) {
        return problem_set(why, "the line is not UTF-8 text");
    }
    buffer word = {0};
    bool ok = true;
    for (size_t at = 0; ok && at < line.size; at++) {
        if (!is_blank(line.data[at])) {
            word.size = 0;
            ok = take_word(line, &at, &word, why);
            buffer_append(&word, "", 1);
            array_push(out, memory_copy(word.data, word.size));
        }
    }
    buffer_free(&word);
    return ok;
}

void words_free(word_list *words) {
    for (size_t i = 0; i < words->count; i++) {
        free(words->items[i]);
    }
    array_free(words);
}

bool words_append(buffer *line, const char *word) {
    json_t *text = json_string(word);
    if (!text) {
        return false;
    }
    if (line->size > 0) {
        buffer_append(line, " ", 1);
    }
    if (!*word || strpbrk(word, " \t\r\n\"")) {
        json_line_append(line, text);
    } else {
        buffer_append(line, word, strlen(word));
    }
    json_decref(text);
    return true;
}

word_excerpt words_excerpt(const char *word) {
    static const char cut_mark[] = "...";
    word_excerpt excerpt = {0};
    size_t size = strnlen(word, sizeof excerpt.text - sizeof cut_mark);
    while (size > 0 && ((uint8_t)word[size] & 0xC0) == 0x80) { /* Inside a character. */
        size--;
    }
    for (size_t i = 0; i < size; i++) {
        excerpt.text[i] = (char)((uint8_t)word[i] < ' ' ? '?' : word[i]);
    }
    if (word[size]) {
        memcpy(excerpt.text + size, cut_mark, sizeof cut_mark);
    }
    return excerpt;
}

static bool is_made_of(const char *word, const char *characters) {
    return *word && word[strspn(word, characters)] == '\0';
}

bool words_read_number(const char *word, double *number_out) {
    char *end = NULL;
    *number_out = strtod(word, &end);
    return is_made_of(word, "0123456789+-.eE") && *end == '\0' && isfinite(*number_out);
}

bool words_read_integer(const char *word, int64_t *integer_out) {
    char *end = NULL;
    errno = 0;
    *integer_out = strtoll(word, &end, 10);
    return is_made_of(word, "0123456789+-") && *end == '\0' && errno == 0;
}
