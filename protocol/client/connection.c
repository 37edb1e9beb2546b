#include "client/connection.h"

#include "support/integer.h"
#include "support/memory.h"
#include <stdlib.h>

#define US_PER_MS INT64_C(1000)
#define FIRST_PAUSE_US (125 * US_PER_MS) /* Before dialling again. The jitter adds up to as much. */
#define MAX_PAUSE_DOUBLINGS 4

/* In a cluster another server may answer at once, so no address is given long. */
#define CLUSTER_PAUSE_DOUBLINGS 1
#define CLUSTER_DIAL_US (1100 * US_PER_MS) /* ENet asks a second time after 500 ms. */
#define PROMPT_REDIRECTS 8                 /* In a row. Further ones wait, in case they lead in a circle. */

connection connection_make(client_link network, const terrane_client_def *def, uint32_t jitter) {
    return (connection){
        .network = network,
        .timeout_us = def->timeout_ms * US_PER_MS,
        .reconnect_us = def->reconnect_ms * US_PER_MS,
        .jitter = jitter,
        .dial_us = INT64_MIN,
    };
}

static bool is_on_the_line(const connection *line) {
    return line->phase == CONNECTION_DIALLING || line->phase == CONNECTION_OPEN;
}

static void hang_up(connection *line) {
    if (is_on_the_line(line)) {
        line->network.disconnect(line->network.context);
    }
    line->phase = CONNECTION_OVER;
}

void connection_free(connection *line) {
    hang_up(line);
    free(line->fallbacks);
    free(line->redirect);
    if (line->network.destroy != NULL) {
        line->network.destroy(line->network.context);
    }
}

static terrane_reason reason_for_silence(const connection *line) {
    return line->phase == CONNECTION_OPEN || line->has_played ? TERRANE_REASON_LOST : TERRANE_REASON_UNREACHABLE;
}

static void note_event(connection *line, link_event *event, int64_t now_us) {
    line->heard_us = now_us;
    if (event->type == LINK_CONNECTED) {
        line->phase = CONNECTION_OPEN;
    } else if (event->type == LINK_CLOSED) {
        if (event->code == 0 || event->code > WIRE_LAST_REFUSAL) {
            event->code = reason_for_silence(line);
        }
        line->phase = CONNECTION_OVER;
    }
}

/* After a failure it goes round the fallbacks and then the first address. False if the address is unusable. */
static bool aim(connection *line) {
    const uint32_t count = line->fallbacks != NULL ? line->fallbacks->count : 0,
                   turn = (line->failures + count) % (count + 1);
    const wire_address *to =
        line->redirect == NULL && turn < count ? &line->fallbacks->addresses[turn] : line->redirect;
    const bool aimed =
        line->network.aim == NULL || line->network.aim(line->network.context, to != NULL ? to->text : NULL);
    free(line->redirect);
    line->redirect = NULL;
    return aimed;
}

static int64_t patience_us(const connection *line) {
    if (line->phase == CONNECTION_DIALLING && line->is_in_cluster) {
        return integer_min(line->timeout_us, CLUSTER_DIAL_US);
    }
    return line->fallbacks != NULL ? integer_min(line->timeout_us, line->fallbacks->silence_ms * US_PER_MS)
                                   : line->timeout_us;
}

bool connection_poll(connection *line, int64_t now_us, link_event *event_out) {
    if (line->phase == CONNECTION_WAITING && now_us >= line->dial_us) {
        if (!aim(line)) {
            *event_out = (link_event){.type = LINK_CLOSED, .code = reason_for_silence(line)};
            return true;
        }
        line->phase = CONNECTION_DIALLING;
        line->heard_us = now_us;
        line->network.connect(line->network.context);
    }
    if (!is_on_the_line(line)) {
        return false;
    }
    /* What is waiting comes before the timeout: it may be the game, and not the server, that has stood still. */
    if (line->network.receive(line->network.context, event_out)) {
        note_event(line, event_out, now_us);
        return true;
    }
    const bool out_of_patience = line->phase == CONNECTION_DIALLING && line->failures > 0 && now_us >= line->give_up_us;
    if (out_of_patience || now_us - line->heard_us >= patience_us(line)) {
        *event_out = (link_event){.type = LINK_CLOSED, .code = reason_for_silence(line)};
        return true;
    }
    return false;
}

void connection_logged_in(connection *line) {
    line->has_played = true;
    line->failures = line->redirects = 0;
}

void connection_redirect(connection *line, const wire_address *to, int64_t now_us) {
    hang_up(line);
    line->is_in_cluster = true;
    line->redirect = memory_copy(to, sizeof *to);
    line->dial_us = now_us + (line->redirects++ < PROMPT_REDIRECTS ? 0 : FIRST_PAUSE_US);
    line->phase = CONNECTION_WAITING;
}

void connection_set_fallbacks(connection *line, const wire_fallbacks *fallbacks) {
    free(line->fallbacks);
    line->fallbacks = memory_copy(fallbacks, sizeof *fallbacks);
    line->is_in_cluster = true;
}

static bool may_pass(terrane_reason reason) {
    return reason == TERRANE_REASON_LOST || reason == TERRANE_REASON_STOPPING || reason == TERRANE_REASON_SLOW ||
           reason == TERRANE_REASON_FULL || reason == TERRANE_REASON_TAMPERED || reason == TERRANE_REASON_UNAVAILABLE ||
           reason == TERRANE_REASON_UNREACHABLE;
}

bool connection_end(connection *line, terrane_reason reason, int64_t now_us) {
    hang_up(line);
    if (line->failures == 0) {
        line->give_up_us = now_us + line->reconnect_us;
    }
    line->is_in_cluster |= reason == TERRANE_REASON_UNAVAILABLE;
    const bool is_expected = line->has_played || (line->is_in_cluster && reason != TERRANE_REASON_FULL);
    /* A server that has answered may still drop a first login, if the acknowledgements or the hello were lost. */
    const bool may_be_packet_loss = reason == TERRANE_REASON_LOST || reason == TERRANE_REASON_SLOW;
    const bool is_worth_trying = is_expected ? may_pass(reason) : may_be_packet_loss;
    if (!is_worth_trying || now_us >= line->give_up_us) {
        return false;
    }
    const int64_t pause_us = FIRST_PAUSE_US << integer_min(
                                 line->failures++, line->is_in_cluster ? CLUSTER_PAUSE_DOUBLINGS : MAX_PAUSE_DOUBLINGS);
    line->dial_us = now_us + pause_us + line->jitter % pause_us;
    line->phase = CONNECTION_WAITING;
    return true;
}
