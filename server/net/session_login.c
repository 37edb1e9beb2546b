/* From the hello to a player in the world, or to another zone's server. */
#include <string.h>

#include "log.h"
#include "session_private.h"

#define TICKET_SPREAD_TICKS TERRANE_TICK_HZ /* So that a change of keys does not cost one tick all the new tickets. */

/* How long a session waits to learn where its player should be, and then for its client to go there. */
#define LOGIN_ROUTING_TICKS (3 * TERRANE_TICK_HZ / 2)
#define MOVED_ROUTING_TICKS (10 * TERRANE_TICK_HZ)
#define REDIRECTED_TICKS (5 * TERRANE_TICK_HZ)

void session_send_ticket(session *client) {
    session_host *host = client->host;
    const token ticket = gate_issue_ticket(&host->door, &client->claim);
    host->packet.size = 0;
    wire_encode_ticket(&host->packet, &ticket);
    session_send(client, WIRE_CONTROL, buffer_slice(&host->packet));
    session_send_bundle(client);
    client->ticks_to_ticket = GATE_TICKET_RENEWAL_TICKS;
}

void session_renew_ticket(session *client) {
    if (client->ticks_to_ticket > 0) {
        client->ticks_to_ticket = 1 + client->peer % TICKET_SPREAD_TICKS;
    }
}

void session_send_fallbacks(session *client) {
    if (client->stage >= STAGE_JOINED && client->host->fallbacks.size > 0) {
        session_send(client, WIRE_CONTROL, buffer_slice(&client->host->fallbacks));
    }
}

/* What the world says */

/* The join is durable, and so is the use of the token. The ticket goes first, so that whoever plays has one. */
static void joined(void *context, bool resumed) {
    session *client = context;
    client->stage = STAGE_JOINED;
    client->host->counted.logins++;
    if (client->keys) {
        session_send_ticket(client);
    }
    session_send_fallbacks(client);
    stream_start_viewer(client->sight, client->who, resumed);
    log_info("%s joined", client->claim.account);
}

static void ended(void *context, player_ending ending, const char *reason) {
    static const terrane_reason reasons[] = {
        [PLAYER_REFUSED] = TERRANE_REASON_ERROR,
        [PLAYER_REPLACED] = TERRANE_REASON_REPLACED,
        [PLAYER_KICKED] = TERRANE_REASON_KICKED,
        [PLAYER_BANNED] = TERRANE_REASON_BANNED,
    };
    session *client = context;
    client->who = NULL;
    if (ending == PLAYER_MOVED) {
        stream_detach_viewer(client->host->sights, client->sight);
        client->routing_ticks = MOVED_ROUTING_TICKS;
        return;
    }
    const router routes = client->host->def.routes;
    const bool may_pass = ending == PLAYER_REFUSED && routes.is_degraded && routes.is_degraded(routes.context);
    session_end(client, may_pass ? TERRANE_REASON_UNAVAILABLE : reasons[ending], reason);
}

/* Logging in */

static void let_in(session *client) {
    session_host *host = client->host;
    viewer_def def = {.player_id = id_player(client->claim.account),
                      .without_terrain = client->hello.without_terrain,
                      .caches = client->hello.caches,
                      .out = session_outlet(client)};
    memcpy(def.radius_m, client->hello.radius_m, sizeof(def.radius_m));
    client->stage = STAGE_JOINING;
    client->sight = stream_add_viewer(host->sights, &def);
    id_map_put(&host->by_account, def.player_id, client);
    const player_listener listener = {
        .context = client, .joined = joined, .replied = session_send_reply, .ended = ended};
    if (client->claim.type != TOKEN_LOGIN) {
        client->who = player_resume(host->def.w, client->claim.account, client->hello.instance, listener);
    }
    if (client->who) {
        joined(client, true);
    } else {
        client->who = player_join(host->def.w, client->claim.account, client->hello.instance, listener);
    }
}

/* Whether the account is to play here. If that is not known yet, the next tick asks again. */
static bool plays_here(session *client, const access_record *record) {
    session_host *host = client->host;
    const char *address = NULL;
    const route_verdict verdict =
        host->def.routes.find(host->def.routes.context, client->claim.account, record->zone, &address);
    if (verdict == ROUTE_HERE && client->stage == STAGE_RECORD) {
        client->routing_ticks = 0;
        return true;
    }
    if (verdict == ROUTE_ELSEWHERE) {
        host->packet.size = 0;
        wire_encode_redirect(&host->packet, address);
        session_send(client, WIRE_CONTROL, buffer_slice(&host->packet));
        session_flush(client);
        client->is_redirected = true;
        client->routing_ticks = REDIRECTED_TICKS;
    } else if (client->routing_ticks == 0) {
        client->routing_ticks = LOGIN_ROUTING_TICKS;
    }
    return false;
}

/* A token is used up, and an earlier login replaced, only when nothing here stands in the way. */
static void take_record(void *context, access_entry *entry) {
    session *client = context;
    session_host *host = client->host;
    client->reads_record = false;
    if (host->def.routes.find && (!entry || access_get(entry)->damaged)) {
        session_end(client, TERRANE_REASON_ERROR, "the record of this account's logins cannot be read");
        return;
    }
    if (host->def.routes.find && (session_is_over(client) || !plays_here(client, access_get(entry)))) {
        return;
    }
    problem why;
    const terrane_reason refusal = gate_judge(host->def.w, entry, &client->claim, &why);
    if (refusal != TERRANE_REASON_NONE) {
        session_end(client, refusal, why.text);
    } else if (host->by_account.count >= host->def.max_players &&
               !id_map_get(&host->by_account, id_player(client->claim.account))) {
        problem_set(&why, "the server is full: its limit of players is %u", host->def.max_players);
        session_end(client, TERRANE_REASON_FULL, why.text);
    } else if (!session_is_over(client)) {
        gate_admit(&host->door, entry, &client->claim);
        let_in(client);
    }
}

void session_read_record(session *client) {
    client->stage = client->stage < STAGE_RECORD ? STAGE_RECORD : client->stage;
    client->reads_record = true;
    access_visit(client->host->def.w, client->claim.account, take_record, client);
}

static void challenge(session *client, slice hello) {
    session_host *host = client->host;
    uint8_t nonce[WIRE_NONCE_BYTES];
    gate_random(&host->door, nonce, sizeof(nonce));
    host->packet.size = 0;
    wire_encode_challenge(&host->packet, nonce);
    session_transmit(client, WIRE_CONTROL, buffer_slice(&host->packet));
    client->keys = cipher_create(CIPHER_SERVER, client->claim.secret, nonce, hello);
    client->stage = STAGE_PROOF;
}

void session_take_hello(session *client, const wire_hello *hello, slice packet) {
    problem why;
    const terrane_reason refusal = gate_read_hello(&client->host->door, hello, &client->claim, &why);
    if (refusal != TERRANE_REASON_NONE) {
        session_end(client, refusal, why.text);
        return;
    }
    client->hello = *hello;
    if (hello->voucher.size > 0) {
        challenge(client, packet);
    } else {
        session_read_record(client);
    }
}
