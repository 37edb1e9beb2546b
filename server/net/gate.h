/* Who may come in: the token keys, and the judging of a hello and of what is stored about its account. */
#ifndef GATE_H
#define GATE_H

#include "access.h"
#include "access/key_file.h"
#include "wire/message.h"

#define GATE_TICKET_LIFETIME_S TOKEN_MAX_LIFETIME_S
#define GATE_TICKET_RENEWAL_TICKS (3600 * TERRANE_TICK_HZ)

/* What the tests fake. Each may be NULL, for the system's own. */
typedef struct {
    void *context;
    int64_t (*wall_ms)(void *context); /* Since 1970. */
    void (*random)(void *context, uint8_t *out, size_t size);
} gate_host;

typedef struct {
    key_ring ring; /* With no key, only guests come in. With one, no guest does. */
    gate_host host;
} gate;

void gate_random(const gate *door, uint8_t *out, size_t size);

/* Each returns TERRANE_REASON_NONE, or the reason to refuse with its words in `why`. */

/* Changes nothing: anybody can send a copy of a hello. A guest's claim has only the account, and the type 0. */
terrane_reason gate_read_hello(const gate *door, const wire_hello *hello, token_claim *claim_out, problem *why);

/* For a client that has shown that it holds the secret. `entry` may be NULL, as in an access_visitor. */
terrane_reason gate_judge(const world *w, const access_entry *entry, const token_claim *claim, problem *why);

void gate_admit(const gate *door, access_entry *entry, const token_claim *claim); /* Uses up a token. */
token gate_issue_ticket(const gate *door, const token_claim *login);

#endif
