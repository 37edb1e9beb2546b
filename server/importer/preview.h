/* A picture of an imported map from above: coloured by height, lit from the north-west, and grey where voids were. */
#ifndef PREVIEW_H
#define PREVIEW_H

#include "import.h"
#include "overview.h"
#include "support/bytes.h"

bool preview_encode(const overview *small, const import_result *map, buffer *png_out, problem *why);

#endif
