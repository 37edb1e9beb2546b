/* Who may see the map. */
#ifndef GUARD_H
#define GUARD_H

#include <openssl/sha.h>

#include "http_request.h"

#define PASSWORD_MIN_CHARACTERS 12
#define PASSWORD_MAX_CHARACTERS 256

typedef struct {
    bool has_password;
    uint8_t digest[SHA256_DIGEST_LENGTH];
} guard;

bool guard_read_password(guard *door, const char *path, problem *why);
bool guard_admits(const guard *door, http_request *request); /* Refuses the request if not. */

#endif
