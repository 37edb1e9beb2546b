/* Key files, tokens, tickets and sealed packets. A frame's tag says what it is. No mutation gets past an HMAC, so some
 * frames are sealed here, under the right key, before they are read. A real server with a key takes the logins. */
#include <string.h>

#include "access/hmac.h"
#include "access/key_file.h"
#include "islet.h"
#include "sealed_client.h"

typedef enum {
    TAG_KEY_FILE,
    TAG_TOKEN_TEXT,
    TAG_CLAIM,
    TAG_PACKET,
    TAG_LOG_IN, /* With a claim. If it comes first, a server runs, and the packets go to it too. */
    TAG_FORGED, /* A packet that is sent as it is. */
    TAG_RESUME,
    TAG_COUNT,
} tag;

#define MAX_PLAYED_FRAMES 12

static islet land;
static const uint8_t secret[TOKEN_SECRET_BYTES] = {7};

void fuzz_setup(void) {
    islet_create(&land, ISLET_TOKENS);
}

static wire_channel channel_of(frame next) {
    return (wire_channel)(next.tag / TAG_COUNT % WIRE_CHANNELS);
}

/* The keys that it gave, one on each line, are the same file. */
static void check_key_file(slice text) {
    key_ring ring = {0}, again = {0};
    key_fault fault = {0};
    if (!key_file_parse(text, "keys", &ring, &fault)) {
        assert_true(fault.text[0] != '\0' && strchr(fault.text, '\n') == NULL && ring.count == 0);
        return;
    }
    assert_in_range(ring.count, 1, KEY_FILE_MAX_KEYS);
    buffer plain = {0};
    for (size_t i = 0; i < ring.count; i++) {
        assert_in_range(strlen(ring.keys[i]), KEY_MIN_CHARACTERS, KEY_MAX_CHARACTERS);
        buffer_append(&plain, ring.keys[i], strlen(ring.keys[i]));
        buffer_append(&plain, "\n", 1);
    }
    assert_true(key_file_parse(buffer_slice(&plain), "keys", &again, &fault));
    assert_memory_equal(ring.keys, again.keys, sizeof ring.keys);
    buffer_free(&plain);
}

/* A claim has one voucher: whatever is accepted is just what the issuer would have made. */
static void check_token(const token *held) {
    token copy;
    const token_text text = token_format(held);
    assert_true(token_parse(text.text, &copy));
    assert_string_equal(token_format(&copy).text, text.text);
    token_claim claim;
    assert_false(token_unseal("another key", &held->voucher, &claim));
    if (token_unseal(HARNESS_KEY, &held->voucher, &claim)) {
        const token made = token_seal(HARNESS_KEY, &claim);
        fuzz_assert_same((slice){made.voucher.bytes, made.voucher.size},
                         (slice){held->voucher.bytes, held->voucher.size});
    }
}

static void check_token_text(slice data) {
    char *text = fuzz_text(data);
    token held;
    if (token_parse(text, &held)) {
        check_token(&held);
    }
    free(text);
}

/* As a backend that holds the key would, however wrong its claim. */
static bool issue(slice claim, token *held_out) {
    uint8_t digest[HMAC_BYTES], pad[HMAC_BYTES];
    const hmac_key mac = hmac_prepare(fuzz_slice(HARNESS_KEY));
    hmac_of(&mac, (slice[]){fuzz_slice("tag"), {secret, sizeof secret}, claim}, 3, digest);
    hmac_of(&mac, (slice[]){fuzz_slice("seal"), {digest, TOKEN_TAG_BYTES}}, 2, pad);
    for (size_t i = 0; i < sizeof secret; i++) {
        pad[i] ^= secret[i];
    }
    buffer voucher = {0};
    buffer_append(&voucher, digest, TOKEN_TAG_BYTES);
    buffer_append(&voucher, pad, sizeof secret);
    buffer_append(&voucher, claim.data, claim.size);
    memcpy(held_out->secret, secret, sizeof secret);
    const bool fits = token_voucher_read(buffer_slice(&voucher), &held_out->voucher);
    buffer_free(&voucher);
    return fits;
}

/* As it is, it does not open. Sealed, it opens once, and not after the change that its own bytes choose. */
static void check_packet(slice message, wire_channel channel) {
    const uint8_t nonce[WIRE_NONCE_BYTES] = {1};
    cipher *client = cipher_create(CIPHER_CLIENT, secret, nonce, message);
    cipher *server = cipher_create(CIPHER_SERVER, secret, nonce, message);
    buffer packet = {0}, opened = {0};
    assert_false(cipher_open(server, channel, message, &opened));
    assert_true(cipher_seal(client, channel, message, &packet));
    const size_t bit = (message.size >= 2 ? bytes_read_big(message.data, 2) : 0) % (8 * packet.size);
    packet.data[bit / 8] ^= (uint8_t)(1U << bit % 8);
    assert_false(cipher_open(server, channel, buffer_slice(&packet), &opened));
    packet.data[bit / 8] ^= (uint8_t)(1U << bit % 8);
    assert_false(cipher_open(server, channel, (slice){packet.data, bit / 8}, &opened));
    assert_false(cipher_open(client, channel, buffer_slice(&packet), &opened));
    assert_true(cipher_open(server, channel, buffer_slice(&packet), &opened));
    fuzz_assert_same(buffer_slice(&opened), message);
    assert_false(cipher_open(server, channel, buffer_slice(&packet), &opened));
    buffer_free(&packet);
    buffer_free(&opened);
    cipher_destroy(client);
    cipher_destroy(server);
}

static void check_frame(frame next) {
    const tag type = next.tag % TAG_COUNT;
    token held;
    if (type == TAG_KEY_FILE) {
        check_key_file(next.data);
    } else if (type == TAG_TOKEN_TEXT) {
        check_token_text(next.data);
    } else if (type == TAG_PACKET) {
        check_packet(next.data, channel_of(next));
    } else if (type == TAG_CLAIM && issue(next.data, &held)) {
        check_token(&held);
    }
}

/* The server */

/* A token works once, so the same one again is refused, whatever came of it. */
static void log_in(sealed_client *who, token held, const token *last) {
    const bool was_let_in = who->welcomed;
    if (who->connected) {
        sealed_free(who);
    }
    sealed_play(land.rig, who, held);
    token_claim claim;
    if (who->welcomed) {
        assert_true(token_unseal(HARNESS_KEY, &held.voucher, &claim));
        assert_false(was_let_in && claim.type == TOKEN_LOGIN &&
                     strcmp(token_format(&held).text, token_format(last).text) == 0);
    }
}

static void play_frame(sealed_client *who, frame next) {
    const tag type = next.tag % TAG_COUNT;
    const token last = who->held;
    token held;
    if (type == TAG_LOG_IN && issue(next.data, &held)) {
        log_in(who, held, &last);
    } else if (type == TAG_RESUME && who->welcomed) {
        log_in(who, who->ticket, &last);
        assert_true(who->welcomed);
    } else if ((type == TAG_PACKET || type == TAG_FORGED) && who->welcomed && !who->closed) {
        buffer packet = {0};
        assert_true(type == TAG_FORGED || cipher_seal(who->keys, channel_of(next), next.data, &packet));
        who->link.send(who->link.context, channel_of(next), type == TAG_FORGED ? next.data : buffer_slice(&packet));
        buffer_free(&packet);
        islet_run(&land, 2);
        assert_true(sealed_receive(who)->closed || type == TAG_PACKET || channel_of(next) == WIRE_MOVEMENT);
    }
}

void fuzz_run(const frame *frames, size_t count) {
    for (size_t i = 0; i < count; i++) {
        check_frame(frames[i]);
    }
    if (count == 0 || frames[0].tag % TAG_COUNT != TAG_LOG_IN) {
        return;
    }
    islet_restore(&land);
    islet_start(&land);
    sealed_client who = {0};
    for (size_t i = 0; i < count && i < MAX_PLAYED_FRAMES; i++) {
        play_frame(&who, frames[i]);
    }
    if (who.connected) {
        sealed_free(&who);
    }
    islet_stop(&land);
    islet_empty(&land);
}

static void write_login_seed(const token *held) {
    const size_t claim_at = TOKEN_TAG_BYTES + TOKEN_SECRET_BYTES;
    const slice claim = {held->voucher.bytes + claim_at, held->voucher.size - claim_at};
    fuzz_save_frame(TAG_CLAIM, claim);
    buffer input = {0}, act = {0};
    wire_encode_act(&act, &(wire_act){.request = 1, .name = "keep"});
    fuzz_save_frame(TAG_PACKET, buffer_slice(&act));
    frame_append(&input, TAG_LOG_IN, claim);
    frame_append(&input, TAG_PACKET, buffer_slice(&act));
    frame_append(&input, TAG_FORGED, buffer_slice(&act));
    frame_append(&input, TAG_RESUME, (slice){0});
    frame_append(&input, TAG_LOG_IN, claim);
    fuzz_save_seed(&input);
    buffer_free(&act);
}

void fuzz_write_seeds(void) {
    fuzz_save_frame(TAG_KEY_FILE, fuzz_slice("\xef\xbb\xbf# The first issues.\r\n" HARNESS_KEY " # new\r\n\r\n"
                                             "\tmJ3v0y0m9c8S2o6J7lq1Zq1m2m0Xo0o5xk7c1G9b6+A=\n"));
    buffer wide = {0};
    buffer_append(&wide, "\xff\xfe", 2);
    for (const char *rest = HARNESS_KEY "\r\n"; *rest != '\0'; rest++) {
        buffer_append(&wide, (char[]){*rest, 0}, 2);
    }
    fuzz_save_frame(TAG_KEY_FILE, buffer_slice(&wide));
    buffer_free(&wide);
    static const char *const accounts[] = {"ann", "Zo\xc3\xab"};
    for (size_t i = 0; i < COUNT_OF(accounts); i++) {
        const token held = harness_token(land.rig, HARNESS_KEY, accounts[i], TOKEN_DEFAULT_LIFETIME_S);
        const token_text text = token_format(&held);
        fuzz_save_frame(TAG_TOKEN_TEXT, fuzz_slice(text.text));
        write_login_seed(&held);
    }
}
