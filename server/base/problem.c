#include "problem.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "support/bytes.h"
#include "support/integer.h"

#define LONGEST_CHARACTER_BYTES 4
#define LONGEST_COMPARED_NAME 64

bool problem_set(problem *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    problem_set_list(why, format, arguments);
    va_end(arguments);
    return false;
}

bool problem_set_list(problem *why, const char *format, va_list arguments) {
    /* Formatted apart, since an argument may be the problem's own text, and with room to see its last character. */
    char text[sizeof why->text + LONGEST_CHARACTER_BYTES] = "";
    vsnprintf(text, sizeof text, format, arguments);
    const size_t length = strlen(text);
    size_t kept = 0;
    while (kept < length) {
        size_t size = slice_character_size((slice){(const uint8_t *)text + kept, length - kept});
        if (size == 0) {
            text[kept] = '?';
            size = 1;
        }
        if (kept + size >= sizeof why->text) {
            break;
        }
        kept += size;
    }
    memcpy(why->text, text, kept);
    why->text[kept] = '\0';
    return false;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The fewest letters to add, drop, change or swap with a neighbour. Case does not count. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int64_t cost[LONGEST_COMPARED_NAME + 1][LONGEST_COMPARED_NAME + 1] = {0};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = integer_min(integer_min(cost[i - 1][j], cost[i][j - 1]) + 1,
                                     cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
                cost[i][j] = integer_min(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return (int)cost[a_length][b_length];
}

void suggestion_consider(suggestion *search, const char *known) {
    const int misspelt_length = (int)strnlen(search->misspelt, LONGEST_COMPARED_NAME + 1);
    const int known_length = (int)strnlen(known, LONGEST_COMPARED_NAME + 1);
    const int64_t longer = integer_max(misspelt_length, known_length);
    if (longer > LONGEST_COMPARED_NAME) {
        return;
    }
    const int distance = edit_distance(search->misspelt, misspelt_length, known, known_length);
    const bool close = distance <= (longer + 1) / 3; /* About one slip in three letters. */
    if (close && (search->best == NULL || distance < search->distance)) {
        search->best = known;
        search->distance = distance;
    }
}

void problem_suggest(problem *why, const suggestion *search) {
    if (search->best != NULL) {
        problem_set(why, "%s; did you mean '%s'?", why->text, search->best);
    }
}

const char *problem_stray_character_hint(const char *lua_message) {
    return strstr(lua_message, "near '<\\") != NULL ? "; only plain ASCII can stand outside text and comments: look "
                                                      "for an accent, a curly quote or an invisible space"
                                                    : "";
}
