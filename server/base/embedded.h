/* A file that the build has turned into C, by terrane_embed. */
#ifndef EMBEDDED_H
#define EMBEDDED_H

#include "support/bytes.h"

typedef struct {
    const char *name;
    slice bytes;
} embedded_file;

#endif
