/* HMAC-SHA256 on libcrypto's SHA-256, under a key that is set once. */
#ifndef ACCESS_HMAC_H
#define ACCESS_HMAC_H

#include <openssl/sha.h>

#include "support/bytes.h"

#define HMAC_BYTES 32

/* The two hashes, each after its block of the key. libcrypto's own HMAC allocates four times for each message, which
 * was a fifth of all that a client cost. */
typedef struct {
    SHA256_CTX inner, outer;
} hmac_key;

hmac_key hmac_prepare(slice key);
void hmac_forget(hmac_key *key);
void hmac_of(const hmac_key *key, const slice *parts, size_t count, uint8_t digest_out[HMAC_BYTES]);

void crypto_require(bool succeeded);           /* Aborts. For calls to libcrypto that no input can make fail. */
void crypto_random(uint8_t *out, size_t size); /* From the system. At most 256 bytes. */

#endif
