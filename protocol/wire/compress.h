/* The one way that the wire, and imported terrain, are compressed. Any thread may call it. */
#ifndef WIRE_COMPRESS_H
#define WIRE_COMPRESS_H

#include "support/bytes.h"

buffer compress_frame(slice data); /* One zstd frame, for the caller to free. */

#endif
