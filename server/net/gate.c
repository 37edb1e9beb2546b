#include "gate.h"

#include <inttypes.h>
#include <string.h>

#include "access/hmac.h"
#include "account_name.h"

#define CLOCK_SLACK_S 3600 /* By which an issuer's clock may be ahead without its longest tokens being refused. */

static int64_t wall_ms(const gate *door) {
    return door->host.wall_ms ? door->host.wall_ms(door->host.context) : token_wall_ms();
}

void gate_random(const gate *door, uint8_t *out, size_t size) {
    if (door->host.random) {
        door->host.random(door->host.context, out, size);
    } else {
        crypto_random(out, size);
    }
}

static const char *noun(const token_claim *claim) {
    return claim->type == TOKEN_TICKET ? "ticket" : "token";
}

static bool read_voucher(const gate *door, const token_voucher *voucher, token_claim *claim, problem *why) {
    if (door->ring.count == 0) {
        return problem_set(why, "this server has no token key: log in as a guest");
    }
    size_t key = 0;
    while (!token_unseal(door->ring.keys[key], voucher, claim)) {
        if (++key == door->ring.count) {
            return problem_set(why, "the token is damaged, or was not made with a key of this server");
        }
    }
    const int64_t left_ms = claim->expires_ms - wall_ms(door);
    if (left_ms <= 0) {
        return problem_set(why, "the %s expired %" PRId64 " s ago", noun(claim), -left_ms / 1000);
    }
    if (claim->type == TOKEN_LOGIN && left_ms / 1000 > TOKEN_MAX_LIFETIME_S + CLOCK_SLACK_S) {
        return problem_set(why, "the token would last for more than a day");
    }
    return true;
}

terrane_reason gate_read_hello(const gate *door, const wire_hello *hello, token_claim *claim_out, problem *why) {
    if (hello->version != TERRANE_PROTOCOL_VERSION) {
        problem_set(why, "the server speaks version %d of the protocol, and the client version %u",
                    TERRANE_PROTOCOL_VERSION, hello->version);
        return TERRANE_REASON_VERSION;
    }
    token_claim claim = {0};
    if (hello->voucher.size > 0) {
        if (!read_voucher(door, &hello->voucher, &claim, why)) {
            return TERRANE_REASON_TOKEN;
        }
    } else if (door->ring.count > 0) {
        problem_set(why, "this server takes no guests: log in with a token");
        return TERRANE_REASON_TOKEN;
    } else {
        memcpy(claim.account, hello->account, sizeof(claim.account));
    }
    const char *fault = account_name_fault(claim.account);
    if (fault) {
        problem_set(why, "%s", fault);
        return TERRANE_REASON_BAD_NAME;
    }
    *claim_out = claim;
    return TERRANE_REASON_NONE;
}

terrane_reason gate_judge(const world *w, const access_entry *entry, const token_claim *claim, problem *why) {
    const access_record *record = entry ? access_get(entry) : NULL;
    if (record && record->banned) {
        problem_set(why, "this account is banned");
        return TERRANE_REASON_BANNED;
    }
    if (!record || (record->damaged && claim->type != 0)) {
        problem_set(why, "the record of this account's logins cannot be read");
        return TERRANE_REASON_ERROR;
    }
    if (claim->type == TOKEN_TICKET && !record->resumable) {
        problem_set(why, "an operator ended this login: log in with a new token");
        return TERRANE_REASON_KICKED;
    }
    if (claim->type == TOKEN_TICKET && memcmp(record->login, claim->id, TOKEN_ID_BYTES) != 0) {
        problem_set(why, "this account has logged in somewhere else");
        return TERRANE_REASON_REPLACED;
    }
    if (claim->type == TOKEN_LOGIN && access_is_spent(record, claim)) {
        problem_set(why, "the token has been used before");
        return TERRANE_REASON_TOKEN;
    }
    if (claim->type == TOKEN_LOGIN && world_disk_failure(w)) {
        problem_set(why, "the server cannot store a login now");
        return TERRANE_REASON_ERROR;
    }
    return TERRANE_REASON_NONE;
}

void gate_admit(const gate *door, access_entry *entry, const token_claim *claim) {
    if (claim->type == TOKEN_LOGIN) {
        access_spend(entry, claim, wall_ms(door));
    }
}

token gate_issue_ticket(const gate *door, const token_claim *login) {
    token_claim claim = *login;
    claim.type = TOKEN_TICKET;
    claim.expires_ms = wall_ms(door) + GATE_TICKET_LIFETIME_S * INT64_C(1000);
    gate_random(door, claim.secret, sizeof(claim.secret));
    return token_seal(door->ring.keys[0], &claim);
}
