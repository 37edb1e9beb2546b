#include "access/key_file.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define ADVICE "make a key with: openssl rand -hex 32"

__attribute__((format(printf, 3, 4))) static bool refuse(key_fault *fault, const char *name, const char *format, ...) {
    char cause[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    snprintf(fault->text, sizeof fault->text, "key file %.280s: %s", name, cause);
    return false;
}

buffer key_file_narrow(slice text) {
    const bool little = slice_starts_with(text, (slice){(const uint8_t *)"\xff\xfe", 2});
    buffer out = {0};
    if (little || slice_starts_with(text, (slice){(const uint8_t *)"\xfe\xff", 2})) {
        for (size_t at = 2; at + 1 < text.size; at += 2) {
            *buffer_extend(&out, 1) = text.data[at + little] == 0 ? text.data[at + !little] : UINT8_MAX;
        }
    } else {
        const size_t mark = slice_starts_with(text, (slice){(const uint8_t *)"\xef\xbb\xbf", 3}) ? 3 : 0;
        if (text.size > mark) {
            buffer_append(&out, text.data + mark, text.size - mark);
        }
    }
    return out;
}

static bool is_blank(uint8_t character) {
    return character == ' ' || character == '\t';
}

/* Without a comment and the blanks around it. */
static slice key_in_line(slice line) {
    size_t start = 0, end = 0;
    while (end < line.size && !(line.data[end] == '#' && (end == 0 || is_blank(line.data[end - 1])))) {
        end++;
    }
    while (start < end && is_blank(line.data[start])) {
        start++;
    }
    while (start < end && is_blank(line.data[end - 1])) {
        end--;
    }
    return (slice){line.data + start, end - start};
}

/* What a backend might take to be no part of the key is refused, since the two would then differ silently. */
static const char *character_fault(slice key) {
    for (size_t i = 0; i < key.size; i++) {
        const uint8_t character = key.data[i];
        if (is_blank(character) || character == '"' || character == '\'' ||
            (character == '=' && i + 1 < key.size && key.data[i + 1] != '=')) {
            return "a key stands alone on its line, with no name, quotes or spaces";
        }
        if (character < ' ' || character > '~') {
            return "a key is printable ASCII, and this is not";
        }
    }
    return NULL;
}

static bool add_key(key_ring *ring, slice key, size_t line, const char *name, key_fault *fault) {
    const char *wrong = character_fault(key);
    if (wrong != NULL) {
        return refuse(fault, name, "line %zu: %s; " ADVICE, line, wrong);
    }
    if (key.size < KEY_MIN_CHARACTERS || key.size > KEY_MAX_CHARACTERS) {
        return refuse(fault, name, "line %zu: the key is too %s: it has %zu characters, and needs %d to %d; " ADVICE,
                      line, key.size < KEY_MIN_CHARACTERS ? "short" : "long", key.size, KEY_MIN_CHARACTERS,
                      KEY_MAX_CHARACTERS);
    }
    if (ring->count == KEY_FILE_MAX_KEYS) {
        return refuse(fault, name, "line %zu: there can be at most %d keys", line, KEY_FILE_MAX_KEYS);
    }
    memcpy(ring->keys[ring->count++], key.data, key.size);
    return true;
}

static bool read_lines(slice text, const char *name, key_ring *ring, key_fault *fault) {
    for (size_t start = 0, line = 1; start < text.size; line++) {
        size_t end = start;
        while (end < text.size && text.data[end] != '\n' && text.data[end] != '\r') {
            end++;
        }
        const slice key = key_in_line((slice){text.data + start, end - start});
        if (key.size > 0 && !add_key(ring, key, line, name, fault)) {
            return false;
        }
        start = end + (end + 1 < text.size && text.data[end] == '\r' && text.data[end + 1] == '\n' ? 2 : 1);
    }
    return ring->count > 0 || refuse(fault, name, "it holds no key; " ADVICE);
}

bool key_file_parse(slice text, const char *name, key_ring *ring_out, key_fault *fault_out) {
    if (text.size > KEY_FILE_MAX_BYTES) {
        return refuse(fault_out, name, "it has more than %d bytes; " ADVICE, KEY_FILE_MAX_BYTES);
    }
    buffer plain = key_file_narrow(text);
    key_ring ring = {0};
    const bool ok = read_lines(buffer_slice(&plain), name, &ring, fault_out);
    buffer_free(&plain);
    if (ok) {
        *ring_out = ring;
    }
    return ok;
}

bool key_file_read(const char *path, key_ring *ring_out, key_fault *fault_out) {
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        return refuse(fault_out, path, "%s%s", strerror(errno), errno == ENOENT ? "; " ADVICE : "");
    }
    buffer text = {0};
    text.size = fread(buffer_extend(&text, KEY_FILE_MAX_BYTES + 1), 1, KEY_FILE_MAX_BYTES + 1, file);
    const bool ok = ferror(file) ? refuse(fault_out, path, "%s", strerror(errno))
                                 : key_file_parse(buffer_slice(&text), path, ring_out, fault_out);
    fclose(file);
    buffer_free(&text);
    return ok;
}
