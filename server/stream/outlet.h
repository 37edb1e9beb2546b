/* Where one viewer's messages go. */
#ifndef OUTLET_H
#define OUTLET_H

#include "support/bytes.h"

/* Neither call may end the viewer. */
typedef struct {
    void *context;
    void (*send)(void *context, uint8_t channel, slice packet);
    size_t (*unacknowledged)(void *context, uint8_t channel); /* Bytes, on a reliable channel. */
} outlet;

#endif
