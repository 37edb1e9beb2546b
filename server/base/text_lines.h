/* The lines of a text file as UTF-8, however it was saved: with or without a byte order mark, as UTF-16 as Windows
 * PowerShell redirects, and with LF, CRLF or CR. */
#ifndef TEXT_LINES_H
#define TEXT_LINES_H

#include <stdio.h>

#include "problem.h"
#include "support/bytes.h"

#define TEXT_MAX_LINE_BYTES (16 << 20)

typedef struct {
    FILE *in;
    enum { TEXT_UNKNOWN, TEXT_UTF8, TEXT_UTF16_LITTLE, TEXT_UTF16_BIG } encoding;
    int ahead[2], ahead_count; /* Bytes that were read to tell the encoding. */
    bool may_be_ansi;          /* Set it to take a line that is not UTF-8 as Windows-1252, which Excel saves. */
    bool after_return, ended;
    int64_t number; /* Of the line, from 1. */
    buffer line;    /* Without its ending. The caller frees it. */
} text_lines;

bool text_lines_next(text_lines *text, problem *why); /* The last line, which may be empty, sets `ended`. */

#endif
