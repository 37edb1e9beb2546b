#include "access/cipher.h"

#include <endian.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <string.h>

#include "access/hmac.h"
#include "support/memory.h"

#define AES_BLOCK_BYTES 16
#define AES_CONTEXT_BYTES 704 /* A guess at libcrypto's, with the key schedule that it allocates next. */
#define BLOCKS_AT_ONCE 72     /* A datagram's worth. */

typedef struct {
    EVP_CIPHER_CTX *aes;
    uint64_t next[WIRE_CHANNELS];
    hmac_key mac;
} cipher_way;

struct cipher {
    cipher_way sending, receiving;
};

static void derive(const hmac_key *master, const char *label, const uint8_t *nonce, slice hello, uint8_t *key_out) {
    const slice parts[] = {slice_of_text(label), {nonce, WIRE_NONCE_BYTES}, hello};
    hmac_of(master, parts, COUNT_OF(parts), key_out);
}

static cipher_way open_way(const hmac_key *master, cipher_side sender, const uint8_t *nonce, slice hello) {
    uint8_t key[HMAC_BYTES];
    cipher_way way = {.aes = EVP_CIPHER_CTX_new()};
    derive(master, sender == CIPHER_CLIENT ? "client aes" : "server aes", nonce, hello, key);
    crypto_require(way.aes != NULL && EVP_EncryptInit_ex2(way.aes, EVP_aes_256_ecb(), key, NULL, NULL));
    derive(master, sender == CIPHER_CLIENT ? "client mac" : "server mac", nonce, hello, key);
    way.mac = hmac_prepare((slice){key, sizeof key});
    OPENSSL_cleanse(key, sizeof key);
    return way;
}

cipher *cipher_create(cipher_side side, const uint8_t secret[TOKEN_SECRET_BYTES],
                      const uint8_t server_nonce[WIRE_NONCE_BYTES], slice hello) {
    hmac_key master = hmac_prepare((slice){secret, TOKEN_SECRET_BYTES});
    cipher *keys = memory_zeroed(1, sizeof *keys);
    keys->sending = open_way(&master, side, server_nonce, hello);
    keys->receiving = open_way(&master, side == CIPHER_CLIENT ? CIPHER_SERVER : CIPHER_CLIENT, server_nonce, hello);
    hmac_forget(&master);
    return keys;
}

static void close_way(cipher_way *way) {
    EVP_CIPHER_CTX_free(way->aes);
    hmac_forget(&way->mac);
}

void cipher_destroy(cipher *keys) {
    if (keys != NULL) {
        close_way(&keys->sending);
        close_way(&keys->receiving);
        free(keys);
    }
}

void cipher_prefetch(const cipher *keys, int depth) {
    if (depth == 0) {
        memory_prefetch(&keys->sending, sizeof keys->sending);
    } else {
        memory_prefetch(keys->sending.aes, AES_CONTEXT_BYTES);
    }
}

/* Counter mode from single blocks, since giving libcrypto's own a new counter costs more than a short message. */
static void apply_keystream(const cipher_way *way, wire_channel channel, uint64_t counter, slice in, uint8_t *out) {
    uint8_t keystream[BLOCKS_AT_ONCE * AES_BLOCK_BYTES];
    for (size_t done = 0; done < in.size; done += sizeof keystream) {
        const size_t size = in.size - done < sizeof keystream ? in.size - done : sizeof keystream;
        size_t filled = 0;
        for (; filled < size; filled += AES_BLOCK_BYTES) {
            const uint32_t block[] = {htole32(channel), 0, htobe32((uint32_t)counter),
                                      htobe32((uint32_t)((done + filled) / AES_BLOCK_BYTES))};
            memcpy(keystream + filled, block, sizeof block);
        }
        int made = 0;
        crypto_require(EVP_EncryptUpdate(way->aes, keystream, &made, keystream, (int)filled) && made == (int)filled);
        for (size_t i = 0; i < size; i++) {
            out[done + i] = in.data[done + i] ^ keystream[i];
        }
    }
}

static void make_tag(const cipher_way *way, wire_channel channel, slice body, uint8_t *digest_out) {
    const uint8_t number = (uint8_t)channel;
    const slice parts[] = {{&number, 1}, body};
    hmac_of(&way->mac, parts, COUNT_OF(parts), digest_out);
}

bool cipher_seal(cipher *keys, wire_channel channel, slice message, buffer *out) {
    cipher_way *way = &keys->sending;
    if (way->next[channel] > UINT32_MAX) {
        return false;
    }
    const uint64_t counter = way->next[channel]++;
    out->size = 0;
    uint8_t *packet = buffer_extend(out, message.size + CIPHER_OVERHEAD_BYTES);
    bytes_write_big(packet, counter, CIPHER_COUNTER_BYTES);
    apply_keystream(way, channel, counter, message, packet + CIPHER_COUNTER_BYTES);
    const slice body = {packet, CIPHER_COUNTER_BYTES + message.size};
    uint8_t digest[HMAC_BYTES];
    make_tag(way, channel, body, digest);
    memcpy(packet + body.size, digest, CIPHER_TAG_BYTES);
    return true;
}

bool cipher_open(cipher *keys, wire_channel channel, slice packet, buffer *out) {
    cipher_way *way = &keys->receiving;
    if (channel >= WIRE_CHANNELS || packet.size < CIPHER_OVERHEAD_BYTES) {
        return false;
    }
    /* Only movement may have gaps: elsewhere one would mean that somebody has taken a message out. */
    const uint64_t counter = bytes_read_big(packet.data, CIPHER_COUNTER_BYTES);
    if (channel == WIRE_MOVEMENT ? counter < way->next[channel] : counter != way->next[channel]) {
        return false;
    }
    const slice body = {packet.data, packet.size - CIPHER_TAG_BYTES};
    uint8_t digest[HMAC_BYTES];
    make_tag(way, channel, body, digest);
    if (CRYPTO_memcmp(digest, body.data + body.size, CIPHER_TAG_BYTES) != 0) {
        return false;
    }
    way->next[channel] = counter + 1;
    const slice encrypted = {body.data + CIPHER_COUNTER_BYTES, body.size - CIPHER_COUNTER_BYTES};
    out->size = 0;
    apply_keystream(way, channel, counter, encrypted, buffer_extend(out, encrypted.size));
    return true;
}
