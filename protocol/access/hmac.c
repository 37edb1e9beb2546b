#include "access/hmac.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <sys/random.h>

void crypto_require(bool succeeded) {
    if (!succeeded) {
        abort();
    }
}

void crypto_random(uint8_t *out, size_t size) {
    crypto_require(getentropy(out, size) == 0);
}

EVP_MAC_CTX *hmac_create(slice key) {
    EVP_MAC *algorithm = EVP_MAC_fetch(NULL, "HMAC", NULL);
    EVP_MAC_CTX *mac = algorithm != NULL ? EVP_MAC_CTX_new(algorithm) : NULL;
    EVP_MAC_free(algorithm);
    char digest[] = "SHA256";
    const OSSL_PARAM settings[] = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest, 0),
                                   OSSL_PARAM_construct_end()};
    crypto_require(mac != NULL && EVP_MAC_init(mac, key.data, key.size, settings));
    return mac;
}

void hmac_destroy(EVP_MAC_CTX *mac) {
    EVP_MAC_CTX_free(mac);
}

void hmac_of(EVP_MAC_CTX *mac, const slice *parts, size_t count, uint8_t digest_out[HMAC_BYTES]) {
    crypto_require(EVP_MAC_init(mac, NULL, 0, NULL));
    for (size_t i = 0; i < count; i++) {
        crypto_require(EVP_MAC_update(mac, parts[i].data, parts[i].size));
    }
    size_t size = 0;
    crypto_require(EVP_MAC_final(mac, digest_out, &size, HMAC_BYTES));
}
