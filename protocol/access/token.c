#include "access/token.h"

#include <assert.h>
#include <openssl/crypto.h>
#include <string.h>
#include <time.h>

#include "access/hmac.h"
#include "support/memory.h"

#define WHITE_SPACE " \t\r\n"

/* Where each part of a voucher starts. The claim is all from the type on. */
enum {
    AT_SEALED = TOKEN_TAG_BYTES,
    AT_TYPE = AT_SEALED + TOKEN_SECRET_BYTES,
    AT_ID = AT_TYPE + 1,
    AT_EXPIRY = AT_ID + TOKEN_ID_BYTES,
    AT_ACCOUNT = VOUCHER_FIXED_BYTES,
};

static void make_tag(const hmac_key *mac, const uint8_t *secret, const token_voucher *voucher, uint8_t *digest_out) {
    const slice parts[] = {
        slice_of_text("tag"), {secret, TOKEN_SECRET_BYTES}, {voucher->bytes + AT_TYPE, voucher->size - AT_TYPE}};
    hmac_of(mac, parts, COUNT_OF(parts), digest_out);
}

/* The pad follows from the tag, and so from the secret: no two secrets share one, whatever ids an issuer chooses. */
static void apply_pad(const hmac_key *mac, const uint8_t *tag, const uint8_t *in, uint8_t *out) {
    const slice parts[] = {slice_of_text("seal"), {tag, TOKEN_TAG_BYTES}};
    uint8_t pad[HMAC_BYTES];
    hmac_of(mac, parts, COUNT_OF(parts), pad);
    for (size_t i = 0; i < TOKEN_SECRET_BYTES; i++) {
        out[i] = in[i] ^ pad[i];
    }
}

token token_seal(const char *key, const token_claim *claim) {
    const slice account = slice_of_text(claim->account);
    assert(account.size > 0 && claim->expires_ms >= 0);
    token made = {.voucher.size = AT_ACCOUNT + account.size};
    uint8_t *bytes = made.voucher.bytes;
    memcpy(made.secret, claim->secret, TOKEN_SECRET_BYTES);
    bytes[AT_TYPE] = (uint8_t)claim->type;
    memcpy(bytes + AT_ID, claim->id, TOKEN_ID_BYTES);
    bytes_write_big(bytes + AT_EXPIRY, (uint64_t)claim->expires_ms, 8);
    memcpy(bytes + AT_ACCOUNT, account.data, account.size);

    hmac_key mac = hmac_prepare(slice_of_text(key));
    uint8_t digest[HMAC_BYTES];
    make_tag(&mac, claim->secret, &made.voucher, digest);
    memcpy(bytes, digest, TOKEN_TAG_BYTES);
    apply_pad(&mac, digest, claim->secret, bytes + AT_SEALED);
    hmac_forget(&mac);
    return made;
}

bool token_unseal(const char *key, const token_voucher *voucher, token_claim *claim_out) {
    assert(VOUCHER_FIXED_BYTES < voucher->size && voucher->size <= VOUCHER_MAX_BYTES);
    const uint8_t *bytes = voucher->bytes;
    token_claim claim = {0};
    uint8_t digest[HMAC_BYTES];
    hmac_key mac = hmac_prepare(slice_of_text(key));
    apply_pad(&mac, bytes, bytes + AT_SEALED, claim.secret);
    make_tag(&mac, claim.secret, voucher, digest);
    hmac_forget(&mac);

    const slice account = {bytes + AT_ACCOUNT, voucher->size - AT_ACCOUNT};
    const uint64_t expires_ms = bytes_read_big(bytes + AT_EXPIRY, 8);
    if (CRYPTO_memcmp(digest, bytes, TOKEN_TAG_BYTES) != 0 || !slice_is_text(account) || expires_ms > INT64_MAX ||
        (bytes[AT_TYPE] != TOKEN_LOGIN && bytes[AT_TYPE] != TOKEN_TICKET)) {
        return false;
    }
    claim.type = (token_type)bytes[AT_TYPE];
    memcpy(claim.id, bytes + AT_ID, TOKEN_ID_BYTES);
    claim.expires_ms = (int64_t)expires_ms;
    memcpy(claim.account, account.data, account.size);
    *claim_out = claim;
    return true;
}

bool token_voucher_read(slice data, token_voucher *voucher_out) {
    if (data.size <= VOUCHER_FIXED_BYTES || data.size > VOUCHER_MAX_BYTES) {
        return false;
    }
    memcpy(voucher_out->bytes, data.data, data.size);
    voucher_out->size = data.size;
    return true;
}

token_text token_format(const token *held) {
    static const char digits[] = "0123456789abcdef";
    token_text out = {0};
    for (size_t i = 0; i < TOKEN_SECRET_BYTES + held->voucher.size; i++) {
        const uint8_t byte = i < TOKEN_SECRET_BYTES ? held->secret[i] : held->voucher.bytes[i - TOKEN_SECRET_BYTES];
        out.text[2 * i] = digits[byte >> 4];
        out.text[2 * i + 1] = digits[byte & 15];
    }
    return out;
}

bool token_parse(const char *text, token *held_out) {
    text += strspn(text, WHITE_SPACE);
    const size_t digits = strspn(text, "0123456789abcdefABCDEF"), size = digits / 2;
    uint8_t bytes[TOKEN_SECRET_BYTES + VOUCHER_MAX_BYTES];
    if (text[digits + strspn(text + digits, WHITE_SPACE)] != '\0' || digits % 2 != 0 || size < TOKEN_SECRET_BYTES ||
        size > sizeof bytes) {
        return false;
    }
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)(OPENSSL_hexchar2int((unsigned char)text[2 * i]) * 16 +
                             OPENSSL_hexchar2int((unsigned char)text[2 * i + 1]));
    }
    if (!token_voucher_read((slice){bytes + TOKEN_SECRET_BYTES, size - TOKEN_SECRET_BYTES}, &held_out->voucher)) {
        return false;
    }
    memcpy(held_out->secret, bytes, TOKEN_SECRET_BYTES);
    return true;
}

int64_t token_wall_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

token_text token_issue(const char *key, const char *account, int64_t lifetime_s) {
    assert(strlen(account) <= TERRANE_MAX_ACCOUNT_BYTES);
    token_claim claim = {.type = TOKEN_LOGIN, .expires_ms = token_wall_ms() + lifetime_s * 1000};
    memcpy(claim.account, account, strlen(account) + 1);
    crypto_random(claim.id, sizeof claim.id);
    crypto_random(claim.secret, sizeof claim.secret);
    const token made = token_seal(key, &claim);
    return token_format(&made);
}
