/* HMAC-SHA256 from libcrypto, under a key that is set once. Like allocation, it aborts if it cannot be had. */
#ifndef ACCESS_HMAC_H
#define ACCESS_HMAC_H

#include <openssl/types.h>

#include "support/bytes.h"

#define HMAC_BYTES 32

EVP_MAC_CTX *hmac_create(slice key);
void hmac_destroy(EVP_MAC_CTX *mac); /* Accepts NULL. */
void hmac_of(EVP_MAC_CTX *mac, const slice *parts, size_t count, uint8_t digest_out[HMAC_BYTES]);

void crypto_require(bool succeeded);           /* For calls to libcrypto that no input can make fail. */
void crypto_random(uint8_t *out, size_t size); /* From the system. At most 256 bytes. */

#endif
