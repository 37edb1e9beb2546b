#include "failure.h"

#include <stdarg.h>
#include <stdio.h>

bool fail_with(failure *why, const char *format, ...) {
    if (has_failed(why)) {
        return false;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why->text, sizeof why->text, format, arguments);
    va_end(arguments);
    /* A server's or a user's text may be in it: keep it to one line of plain text. */
    for (char *c = why->text; *c; c++) {
        if ((unsigned char)*c < ' ') {
            *c = ' ';
        }
    }
    return false;
}

bool has_failed(const failure *why) {
    return why->text[0] != '\0';
}
