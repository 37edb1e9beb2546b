/* One connection's encryption: AES-256-CTR, then HMAC-SHA256, with keys and counters of its own each way. */
#ifndef ACCESS_CIPHER_H
#define ACCESS_CIPHER_H

#include "wire/message.h"

#define CIPHER_COUNTER_BYTES 4
#define CIPHER_TAG_BYTES 12
#define CIPHER_OVERHEAD_BYTES (CIPHER_COUNTER_BYTES + CIPHER_TAG_BYTES)

typedef struct cipher cipher;

typedef enum { CIPHER_CLIENT, CIPHER_SERVER } cipher_side;

/* `hello` is the client's first packet, whole. It holds the client's nonce, and any change to it changes the keys. */
cipher *cipher_create(cipher_side side, const uint8_t secret[TOKEN_SECRET_BYTES],
                      const uint8_t server_nonce[WIRE_NONCE_BYTES], slice hello);
void cipher_destroy(cipher *keys); /* Accepts NULL. */

void cipher_prefetch(const cipher *keys, int depth); /* For a seal that is near: depth 0, and later 1. */

/* Both replace what `out` holds. */

/* False once the channel has carried 2^32 messages: the connection must end. */
bool cipher_seal(cipher *keys, wire_channel channel, slice message, buffer *out);

/* False, changing no counter, for a packet that is forged, damaged, repeated or out of turn. */
bool cipher_open(cipher *keys, wire_channel channel, slice packet, buffer *out);

#endif
