#include "client/connection.h"

#include "support/integer.h"

#define US_PER_MS INT64_C(1000)
#define FIRST_PAUSE_US (125 * US_PER_MS) /* Before dialling again. The jitter adds up to as much. */
#define MAX_PAUSE_DOUBLINGS 4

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

bool connection_poll(connection *line, int64_t now_us, link_event *event_out) {
    if (line->phase == CONNECTION_WAITING && now_us >= line->dial_us) {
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
    if (out_of_patience || now_us - line->heard_us >= line->timeout_us) {
        *event_out = (link_event){.type = LINK_CLOSED, .code = reason_for_silence(line)};
        return true;
    }
    return false;
}

void connection_logged_in(connection *line) {
    line->has_played = true;
    line->failures = 0;
}

static bool may_pass(terrane_reason reason) {
    return reason == TERRANE_REASON_LOST || reason == TERRANE_REASON_STOPPING || reason == TERRANE_REASON_SLOW ||
           reason == TERRANE_REASON_FULL || reason == TERRANE_REASON_TAMPERED;
}

bool connection_end(connection *line, terrane_reason reason, int64_t now_us) {
    hang_up(line);
    if (line->failures == 0) {
        line->give_up_us = now_us + line->reconnect_us;
    }
    /* A server that has answered may still drop the connection, if its answer's acknowledgements were all lost. */
    const bool is_worth_trying = line->has_played ? may_pass(reason) : reason == TERRANE_REASON_LOST;
    if (!is_worth_trying || now_us >= line->give_up_us) {
        return false;
    }
    const int64_t pause_us = FIRST_PAUSE_US << integer_min(line->failures++, MAX_PAUSE_DOUBLINGS);
    line->dial_us = now_us + pause_us + line->jitter % pause_us;
    line->phase = CONNECTION_WAITING;
    return true;
}
