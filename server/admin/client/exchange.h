/* One request and its reply, on a blocking socket. */
#ifndef EXCHANGE_H
#define EXCHANGE_H

#include <jansson.h>

#include "support/bytes.h"

/* `line` has no newline. Always returns a reply: if the server gave none, a failure that says why.
 * It gives up when the server has been silent for `timeout_s`, unless that is 0. */
json_t *exchange_line(const char *socket_path, slice line, double timeout_s);

#endif
