#include "source_place.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static bool is_line_break(char letter) {
    return letter == '\n' || letter == '\r';
}

/* As in Lua, a line ends at LF, CR, or one of each. */
static const char *next_line(const char *at) {
    at += strcspn(at, "\r\n");
    if (*at == '\0') {
        return at;
    }
    return at + (is_line_break(at[1]) && at[1] != at[0] ? 2 : 1);
}

/* The end of a [[ ]] or [==[ ]==] that starts here, or NULL if none does. */
static const char *skip_long_bracket(const char *at) {
    if (*at != '[') {
        return NULL;
    }
    const size_t level = strspn(at + 1, "=");
    if (at[level + 1] != '[') {
        return NULL;
    }
    for (; *at; at++) {
        if (*at == ']' && strspn(at + 1, "=") == level && at[level + 1] == ']') {
            return at + level + 2;
        }
    }
    return at;
}

static const char *skip_blanks(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r\n\f\v");
        if (at[0] != '-' || at[1] != '-') {
            return at;
        }
        const char *end = skip_long_bracket(at + 2);
        at = end ? end : next_line(at);
    }
}

static bool is_name_letter(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static const char *skip_token(const char *at) {
    const char first = *at, *end = skip_long_bracket(at);
    if (end || first == '\0') {
        return end ? end : at;
    }
    at++;
    if (first == '"' || first == '\'') {
        while (*at && *at != first) {
            at += *at == '\\' && at[1] ? 2 : 1;
        }
        return *at ? at + 1 : at;
    }
    while (is_name_letter(first) && is_name_letter(*at)) {
        at++;
    }
    return at;
}

static const char *next_token(const char *at) {
    return skip_blanks(skip_token(at));
}

static int nesting_change(char letter) {
    return (letter == '{' || letter == '(') - (letter == '}' || letter == ')');
}

source_place source_find_call(const char *text, int line) {
    for (int i = 1; i < line; i++) {
        text = next_line(text);
    }
    int depth = 0;
    for (const char *at = skip_blanks(text); *at; at = next_token(at)) {
        if (*at == '{') {
            return (source_place){text, at};
        }
        depth += nesting_change(*at);
        if (*at == ')' && depth <= 0) {
            break;
        }
    }
    return (source_place){text, NULL};
}

/* The start of the table's next entry, or NULL after its last. */
static const char *next_entry(const char *at) {
    for (int depth = 0; *at && depth >= 0; at = next_token(at)) {
        if (depth == 0 && (*at == ',' || *at == ';')) {
            return next_token(at);
        }
        depth += nesting_change(*at);
    }
    return NULL;
}

/* The entry's value if it is written as `key = value`, or NULL. The key may be such as "[true]". */
static const char *value_of_key(const char *entry, const char *key) {
    if (strncmp(entry, key, strlen(key)) != 0) {
        return NULL;
    }
    const char *sign = skip_blanks(entry + strlen(key));
    return *sign == '=' ? next_token(sign) : NULL;
}

source_place source_find_field(source_place parent, const char *key, uint32_t index) {
    const char *entry = parent.table ? next_token(parent.table) : NULL;
    for (uint32_t number = 0; entry && *entry != '}'; entry = next_entry(entry), number++) {
        const char *value = key ? value_of_key(entry, key) : number == index ? entry : NULL;
        if (value) {
            return (source_place){entry, *value == '{' ? value : NULL};
        }
    }
    return (source_place){parent.at, NULL};
}

int source_line(const char *text, source_place place) {
    int line = 1;
    for (const char *at = next_line(text); at <= place.at && *at; at = next_line(at)) {
        line++;
    }
    return line;
}
