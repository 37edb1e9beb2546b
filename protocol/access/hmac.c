#define OPENSSL_API_COMPAT 10101 /* Only these older calls keep a hash's state in the caller's memory. */
#include "access/hmac.h"

#include <openssl/crypto.h>
#include <stdlib.h>
#include <sys/random.h>

#define INNER_PAD 0x36 /* RFC 2104 */
#define OUTER_PAD 0x5c

void crypto_require(bool succeeded) {
    if (!succeeded) {
        abort();
    }
}

void crypto_random(uint8_t *out, size_t size) {
    crypto_require(getentropy(out, size) == 0);
}

static SHA256_CTX begin_hash(slice key, uint8_t pad) {
    uint8_t block[SHA256_CBLOCK];
    for (size_t i = 0; i < sizeof block; i++) {
        block[i] = i < key.size ? key.data[i] ^ pad : pad;
    }
    SHA256_CTX hash;
    crypto_require(SHA256_Init(&hash) && SHA256_Update(&hash, block, sizeof block));
    OPENSSL_cleanse(block, sizeof block);
    return hash;
}

static void finish_hash(SHA256_CTX hash, const slice *parts, size_t count, uint8_t digest_out[HMAC_BYTES]) {
    for (size_t i = 0; i < count; i++) {
        crypto_require(SHA256_Update(&hash, parts[i].data, parts[i].size));
    }
    crypto_require(SHA256_Final(digest_out, &hash));
}

hmac_key hmac_prepare(slice key) {
    uint8_t shortened[HMAC_BYTES];
    if (key.size > SHA256_CBLOCK) {
        SHA256_CTX hash;
        crypto_require(SHA256_Init(&hash));
        finish_hash(hash, &key, 1, shortened);
        key = (slice){shortened, sizeof shortened};
    }
    const hmac_key prepared = {begin_hash(key, INNER_PAD), begin_hash(key, OUTER_PAD)};
    OPENSSL_cleanse(shortened, sizeof shortened);
    return prepared;
}

void hmac_forget(hmac_key *key) {
    OPENSSL_cleanse(key, sizeof *key);
}

void hmac_of(const hmac_key *key, const slice *parts, size_t count, uint8_t digest_out[HMAC_BYTES]) {
    finish_hash(key->inner, parts, count, digest_out);
    finish_hash(key->outer, &(slice){digest_out, HMAC_BYTES}, 1, digest_out);
}
