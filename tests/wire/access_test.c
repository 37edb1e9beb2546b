/* Tokens, key files and the cipher. The vectors were made apart from this code, with Python's hmac and cryptography. */
#include <jansson.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <stdio.h>
#include <string.h>

#include "access/cipher.h"
#include "access/hmac.h"
#include "access/key_file.h"
#include "client/state.h"
#include "stage.h"

#define KEY "00112233445566778899aabbccddeeff"
#define BASE64_KEY "mJ3v0y0m9c8S2o6J7lq1Zq1m2m0Xo0o5xk7c1G9b6+A="
#define TEXT(literal) ((slice){(const uint8_t *)(literal), sizeof(literal) - 1})

typedef struct {
    uint8_t data[256];
    size_t size;
} octets;

#define SLICE(bytes) ((slice){(bytes).data, (bytes).size})

static const char *text_at(const json_t *row, const char *key) {
    const char *text = json_string_value(json_object_get(row, key));
    assert_non_null(text);
    return text;
}

static octets hex_at(const json_t *row, const char *key) {
    octets out = {0};
    for (const char *at = text_at(row, key); *at != '\0'; at += 2) {
        out.data[out.size++] = (uint8_t)strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
    }
    return out;
}

static json_t *load_vectors(void) {
    json_t *file = json_load_file(TESTING_SOURCE_DIR "/protocol/vectors/access.json", 0, NULL);
    assert_non_null(file);
    return file;
}

static token sample_token(void) {
    return token_seal(KEY, &(token_claim){TOKEN_LOGIN, {1}, 5000, "ada", {2}});
}

static void the_published_tokens_are_made_and_read_bit_for_bit(void **state) {
    (void)state;
    json_t *file = load_vectors();
    const json_t *rows = json_object_get(file, "tokens");
    assert_int_equal(json_array_size(rows), 3);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        token held;
        token_claim claim;
        assert_true(token_parse(text_at(row, "token"), &held));
        assert_true(token_unseal(text_at(row, "key"), &held.voucher, &claim));
        assert_int_equal(claim.type, json_integer_value(json_object_get(row, "type")));
        assert_int_equal(claim.expires_ms, json_integer_value(json_object_get(row, "expires_ms")));
        assert_string_equal(claim.account, text_at(row, "account"));
        const octets id = hex_at(row, "id"), secret = hex_at(row, "secret");
        assert_memory_equal(claim.id, id.data, TOKEN_ID_BYTES);
        assert_memory_equal(claim.secret, secret.data, TOKEN_SECRET_BYTES);
        const token again = token_seal(text_at(row, "key"), &claim);
        const token_text text = token_format(&again);
        assert_string_equal(text.text, text_at(row, "token"));
    }
    json_decref(file);
}

static void the_published_packets_are_sealed_and_opened_bit_for_bit(void **state) {
    (void)state;
    json_t *file = load_vectors();
    const json_t *secrets = json_object_get(file, "connection"), *rows = json_object_get(secrets, "packets");
    const octets secret = hex_at(secrets, "secret"), nonce = hex_at(secrets, "server_nonce");
    const octets hello = hex_at(secrets, "hello");
    cipher *ends[] = {cipher_create(CIPHER_CLIENT, secret.data, nonce.data, SLICE(hello)),
                      cipher_create(CIPHER_SERVER, secret.data, nonce.data, SLICE(hello))};
    buffer out = {0};
    assert_int_equal(json_array_size(rows), 7);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const int sender = strcmp(text_at(row, "from"), "server") == 0;
        const wire_channel channel = (wire_channel)json_integer_value(json_object_get(row, "channel"));
        const octets message = hex_at(row, "message"), packet = hex_at(row, "packet");
        assert_true(cipher_seal(ends[sender], channel, SLICE(message), &out));
        assert_true(slice_equal(buffer_slice(&out), SLICE(packet)));
        assert_true(cipher_open(ends[1 - sender], channel, SLICE(packet), &out));
        assert_true(slice_equal(buffer_slice(&out), SLICE(message)));
    }
    buffer_free(&out);
    cipher_destroy(ends[0]);
    cipher_destroy(ends[1]);
    json_decref(file);
}

static void tags_and_keystreams_of_every_length_are_libcryptos_own(void **state) {
    (void)state;
    uint8_t bytes[3000], ours[HMAC_BYTES], theirs[sizeof bytes];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)(i * i + i / 7);
    }
    for (size_t size = 1; size <= 200; size++) {
        const hmac_key key = hmac_prepare((slice){bytes, size});
        hmac_of(&key, &(slice){bytes + 200, 3 * size}, 1, ours);
        assert_non_null(HMAC(EVP_sha256(), bytes, (int)size, bytes + 200, 3 * size, theirs, NULL));
        assert_memory_equal(ours, theirs, HMAC_BYTES);
    }

    const hmac_key master = hmac_prepare((slice){bytes, TOKEN_SECRET_BYTES});
    hmac_of(&master, (slice[]){TEXT("server aes"), {bytes, WIRE_NONCE_BYTES}, TEXT("hello")}, 3, ours);
    cipher *keys = cipher_create(CIPHER_SERVER, bytes, bytes, TEXT("hello"));
    EVP_CIPHER_CTX *aes = EVP_CIPHER_CTX_new();
    buffer sealed = {0};
    for (int size = 0; size <= (int)sizeof bytes; size++) {
        const uint8_t first_block[16] = {WIRE_TERRAIN, [10] = (uint8_t)(size >> 8), [11] = (uint8_t)size};
        assert_true(EVP_EncryptInit_ex2(aes, EVP_aes_256_ctr(), ours, first_block, NULL));
        assert_true(EVP_EncryptUpdate(aes, theirs, &(int){0}, bytes, size));
        assert_true(cipher_seal(keys, WIRE_TERRAIN, (slice){bytes, (size_t)size}, &sealed));
        assert_memory_equal(sealed.data + CIPHER_COUNTER_BYTES, theirs, (size_t)size);
    }
    buffer_free(&sealed);
    EVP_CIPHER_CTX_free(aes);
    cipher_destroy(keys);
}

static void a_voucher_with_any_bit_changed_or_under_another_key_is_refused(void **state) {
    (void)state;
    token held = sample_token();
    token_claim claim;
    assert_false(token_unseal(BASE64_KEY, &held.voucher, &claim));
    for (size_t bit = 0; bit < 8 * held.voucher.size; bit++) {
        token_voucher changed = held.voucher;
        changed.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
        assert_false(token_unseal(KEY, &changed, &claim));
    }
    held.voucher.size--;
    assert_false(token_unseal(KEY, &held.voucher, &claim));
}

static void a_token_may_have_white_space_around_it_and_nothing_else(void **state) {
    (void)state;
    token held = sample_token();
    const token_text sound = token_format(&held);
    char text[1000];
    snprintf(text, sizeof text, " %s\r\n", sound.text);
    assert_true(token_parse(text, &held));
    const char *endings[] = {"0", "zz", " 00", sound.text};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        snprintf(text, sizeof text, "%s%s", sound.text, endings[i]);
        assert_false(token_parse(text, &held));
    }
    assert_false(token_parse("", &held) || token_parse(KEY KEY KEY, &held));
}

static void a_packet_opens_only_unchanged_once_in_turn_on_its_channel_and_at_the_other_end(void **state) {
    (void)state;
    const uint8_t secret[TOKEN_SECRET_BYTES] = {1}, nonce[WIRE_NONCE_BYTES] = {2};
    cipher *client = cipher_create(CIPHER_CLIENT, secret, nonce, TEXT("hello"));
    cipher *server = cipher_create(CIPHER_SERVER, secret, nonce, TEXT("hello"));
    cipher *misled = cipher_create(CIPHER_SERVER, secret, nonce, TEXT("hellp"));
    buffer acts[2] = {{0}}, moves[2] = {{0}}, out = {0};
    for (size_t i = 0; i < 2; i++) {
        assert_true(cipher_seal(client, WIRE_CONTROL, TEXT("the same"), &acts[i]));
        assert_true(cipher_seal(client, WIRE_MOVEMENT, TEXT("the same"), &moves[i]));
    }
    const slice act = buffer_slice(&acts[0]);
    assert_int_equal(act.size, 8 + 16);
    for (size_t bit = 0; bit < 8 * act.size; bit++) {
        acts[0].data[bit / 8] ^= (uint8_t)(1U << bit % 8);
        assert_false(cipher_open(server, WIRE_CONTROL, act, &out));
        acts[0].data[bit / 8] ^= (uint8_t)(1U << bit % 8);
        assert_false(cipher_open(server, WIRE_CONTROL, (slice){act.data, bit / 8}, &out));
    }
    assert_false(cipher_open(client, WIRE_CONTROL, act, &out) || cipher_open(misled, WIRE_CONTROL, act, &out));
    assert_false(cipher_open(server, WIRE_MOVEMENT, act, &out) || cipher_open(server, WIRE_CHANNELS, act, &out));
    assert_false(cipher_open(server, WIRE_CONTROL, buffer_slice(&acts[1]), &out));
    assert_true(cipher_open(server, WIRE_CONTROL, act, &out));
    assert_false(cipher_open(server, WIRE_CONTROL, act, &out));
    assert_true(cipher_open(server, WIRE_MOVEMENT, buffer_slice(&moves[1]), &out));
    for (size_t i = 0; i < 2; i++) {
        assert_false(cipher_open(server, WIRE_MOVEMENT, buffer_slice(&moves[i]), &out));
        buffer_free(&acts[i]);
        buffer_free(&moves[i]);
    }
    buffer_free(&out);
    cipher_destroy(client);
    cipher_destroy(server);
    cipher_destroy(misled);
}

static void a_key_file_is_read_as_people_and_editors_write_it(void **state) {
    (void)state;
    const slice files[] = {
        TEXT(KEY "\n" BASE64_KEY),
        TEXT("\xef\xbb\xbf" KEY "\r\n" BASE64_KEY "\r\n\r\n"),
        TEXT("# Schlüssel\r\t" KEY "  # new\r\r" BASE64_KEY " \r"),
    };
    key_ring ring;
    key_fault fault;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_true(key_file_parse(files[i], "k", &ring, &fault));
        assert_int_equal(ring.count, 2);
        assert_string_equal(ring.keys[0], KEY);
        assert_string_equal(ring.keys[1], BASE64_KEY);
    }
    for (size_t little = 0; little <= 1; little++) {
        uint8_t utf16[2 + 2 * 33] = {(uint8_t)(0xfe + little), (uint8_t)(0xff - little)};
        for (size_t i = 0; i < 33; i++) {
            utf16[3 + 2 * i - little] = (uint8_t)(KEY "\n")[i];
        }
        assert_true(key_file_parse((slice){utf16, sizeof utf16}, "k", &ring, &fault));
        assert_int_equal(ring.count, 1);
        assert_string_equal(ring.keys[0], KEY);
    }
}

static void a_bad_key_file_is_refused_by_line_and_shows_no_key(void **state) {
    (void)state;
    const struct {
        slice text;
        const char *words;
    } cases[] = {
        {TEXT(""), "k: it holds no key; make a key with"},
        {TEXT("# later\n"), "no key"},
        {TEXT(KEY "\r\n\r\n00112233"), "line 3: the key is too short: it has 8 characters"},
        {TEXT(KEY KEY KEY KEY KEY KEY KEY KEY "0"), "too long"},
        {TEXT("KEY=" KEY), "no name"},
        {TEXT("\"" KEY "\""), "quotes"},
        {TEXT(KEY " " KEY), "spaces"},
        {TEXT(KEY "\0\x91"), "printable"},
        {TEXT(KEY "\n" KEY "\n" KEY "\n" KEY "\n" KEY "\n" KEY "\n" KEY "\n" KEY "\n" KEY), "line 9"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        key_ring ring = {.count = 7};
        key_fault fault;
        assert_false(key_file_parse(cases[i].text, "k", &ring, &fault));
        testing_assert_contains(fault.text, cases[i].words);
        assert_null(strstr(fault.text, "00112233"));
        assert_int_equal(ring.count, 7);
    }
}

static void a_client_with_a_token_believes_no_welcome_that_is_not_sealed(void **state) {
    (void)state;
    const token held = sample_token();
    const token_text text = token_format(&held);
    terrane_client_def def = terrane_client_def_default();
    def.token = text.text;
    stage *s = stage_create(def);
    stage_answer(s);
    assert_int_equal(stage_last_sent(s, WIRE_HELLO)->as.hello.voucher.size, 73 + 3);
    sample_server_message(0, &s->out);
    stage_deliver(s);
    assert_int_equal(terrane_client_reason(s->client), TERRANE_REASON_BAD_SERVER);
    assert_null(terrane_client_world(s->client));
    stage_destroy(s);
}

static void nothing_rides_in_behind_the_challenge(void **state) {
    (void)state;
    const token_text issued = token_issue(KEY, "ann", 60);
    terrane_client_def def = terrane_client_def_default();
    def.token = issued.text;
    stage *s = stage_create(def);
    stage_answer(s);
    wire_encode_challenge(&s->out, (uint8_t[WIRE_NONCE_BYTES]){0});
    wire_encode_ticket(&s->out, &(token){.voucher.size = VOUCHER_MAX_BYTES});
    stage_deliver(s);
    assert_int_equal(terrane_client_reason(s->client), TERRANE_REASON_BAD_SERVER);
    stage_destroy(s);
}

static void a_first_login_that_is_lost_or_meets_an_older_connections_packets_is_tried_again(void **state) {
    (void)state;
    const token_text issued = token_issue(KEY, "ann", 60);
    terrane_client_def def = terrane_client_def_default();
    def.token = issued.text;
    stage *s = stage_create(def);
    stage_answer(s);
    stage_hang_up(s, 0);
    stage_answer(s);
    assert_int_equal(s->dials, 2);

    buffer_append(&s->out, (uint8_t[40]){0}, 40);
    stage_deliver(s);
    assert_int_equal(terrane_client_state(s->client), TERRANE_RECONNECTING);
    stage_answer(s);
    assert_int_equal(s->dials, 3);
    stage_destroy(s);
}

static void keep_no_connection(void *context) {
    (void)context;
    fail();
}

/* A standby sends everyone on at once, and challenges nobody. */
static void a_reconnecting_client_follows_a_redirect_in_place_of_the_challenge(void **state) {
    (void)state;
    const token_text issued = token_issue(KEY, "ann", 60);
    terrane_client_def def = terrane_client_def_default();
    def.token = issued.text;
    stage *s = stage_create(def);
    s->client->line.network.swap = keep_no_connection;
    stage_answer(s);
    stage_hang_up(s, 0);
    stage_answer(s);

    wire_encode_redirect(&s->out, "east.example:7777");
    stage_deliver(s);
    stage_pass(s, 0);
    assert_int_equal(s->dials, 3);
    stage_destroy(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_published_tokens_are_made_and_read_bit_for_bit),
        cmocka_unit_test(the_published_packets_are_sealed_and_opened_bit_for_bit),
        cmocka_unit_test(tags_and_keystreams_of_every_length_are_libcryptos_own),
        cmocka_unit_test(nothing_rides_in_behind_the_challenge),
        cmocka_unit_test(a_first_login_that_is_lost_or_meets_an_older_connections_packets_is_tried_again),
        cmocka_unit_test(a_reconnecting_client_follows_a_redirect_in_place_of_the_challenge),
        cmocka_unit_test(a_voucher_with_any_bit_changed_or_under_another_key_is_refused),
        cmocka_unit_test(a_token_may_have_white_space_around_it_and_nothing_else),
        cmocka_unit_test(a_packet_opens_only_unchanged_once_in_turn_on_its_channel_and_at_the_other_end),
        cmocka_unit_test(a_key_file_is_read_as_people_and_editors_write_it),
        cmocka_unit_test(a_bad_key_file_is_refused_by_line_and_shows_no_key),
        cmocka_unit_test(a_client_with_a_token_believes_no_welcome_that_is_not_sealed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
