/* A request on the wire: one line of words. A word with spaces is a JSON string, and so may be what follows an `=`. */
#ifndef WORDS_H
#define WORDS_H

#include "problem.h"
#include "support/bytes.h"
#include "support/memory.h"

#define ADMIN_MAX_LINE_BYTES 65536

typedef ARRAY(char *) word_list;

bool words_split(slice line, word_list *out, problem *why); /* Free the list either way. */
void words_free(word_list *words);

/* Adds a word to a line, so that words_split gives it back. False if it is not UTF-8. */
bool words_append(buffer *line, const char *word);

/* As much of a word as suits a one-line message. */
typedef struct {
    char text[72];
} word_excerpt;

word_excerpt words_excerpt(const char *word);

bool words_read_number(const char *word, double *number_out);    /* Decimal and finite. */
bool words_read_integer(const char *word, int64_t *integer_out); /* Decimal, and within 64 bits. */

#endif
