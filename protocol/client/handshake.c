/* The client's side of a login, and the encryption of all that follows it. A guest's messages pass as they are. */
#include <string.h>

#include "access/hmac.h"
#include "client/state.h"

static bool has_token(const terrane_client *client) {
    return client->held.voucher.size > 0;
}

void client_send(terrane_client *client, wire_channel channel, slice message) {
    if (client->keys != NULL) {
        if (!cipher_seal(client->keys, channel, message, &client->sealed)) {
            client->keys_are_spent = true;
            return;
        }
        message = buffer_slice(&client->sealed);
    }
    client->stats.sent_bytes += message.size;
    client->line.network.send(client->line.network.context, channel, message);
}

void handshake_end(terrane_client *client) {
    cipher_destroy(client->keys);
    client->keys = NULL;
    client->keys_are_spent = false;
}

void handshake_free(terrane_client *client) {
    handshake_end(client);
    buffer_free(&client->sealed);
    buffer_free(&client->opened);
}

void handshake_begin(terrane_client *client) {
    const client_link *network = &client->line.network;
    client->hello.voucher = client->held.voucher;
    if (has_token(client) && network->random != NULL) {
        network->random(network->context, client->hello.nonce, WIRE_NONCE_BYTES);
    } else if (has_token(client)) {
        crypto_random(client->hello.nonce, WIRE_NONCE_BYTES);
    }
    buffer message = {0};
    wire_encode_hello(&message, &client->hello);
    client_send(client, WIRE_CONTROL, buffer_slice(&message));
    buffer_free(&message);
}

bool handshake_is_awaited(const terrane_client *client) {
    return has_token(client) && client->keys == NULL;
}

bool handshake_answer(terrane_client *client, const uint8_t server_nonce[WIRE_NONCE_BYTES]) {
    if (!handshake_is_awaited(client)) {
        return false;
    }
    buffer message = {0};
    wire_encode_hello(&message, &client->hello);
    client->keys = cipher_create(CIPHER_CLIENT, client->held.secret, server_nonce, buffer_slice(&message));
    message.size = 0;
    wire_encode_proof(&message);
    client_send(client, WIRE_CONTROL, buffer_slice(&message));
    buffer_free(&message);
    return true;
}

bool handshake_take_ticket(terrane_client *client, const token *ticket) {
    if (client->keys == NULL) {
        return false;
    }
    client->held = *ticket;
    return true;
}

bool handshake_open(terrane_client *client, wire_channel channel, slice *packet) {
    if (client->keys == NULL) {
        return true;
    }
    if (cipher_open(client->keys, channel, *packet, &client->opened)) {
        *packet = buffer_slice(&client->opened);
        return true;
    }
    if (channel != WIRE_MOVEMENT) {
        client_end_connection(client, TERRANE_REASON_TAMPERED, NULL); /* It took the place of a true one. */
    }
    return false;
}
