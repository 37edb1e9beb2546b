/* Props that change with time: shared with the server, and not exported. */
#ifndef PRIVATE_RATE_H
#define PRIVATE_RATE_H

#include "terrane/value.h"

/* What `start`, set at `since_us`, has become at `now_us`. Saturates; an earlier `now_us` gives `start`. */
terrane_value rate_apply(const terrane_rate *rate, terrane_value start, int64_t since_us, int64_t now_us);

#endif
