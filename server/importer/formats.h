/* Which format a file is in. Its name decides, and its first bytes must not contradict that. */
#ifndef FORMATS_H
#define FORMATS_H

#include "height_source.h"

typedef struct {
    const char *name;
    const char *extensions[3]; /* The usual one first. */
    bool (*open)(height_source *source, problem *why);
    sample_type type; /* Where the name gives it. */
} height_format;

const height_format *format_identify(const height_source *source, problem *why); /* NULL if it is refused. */

#endif
