/* What each message from the server does to the client. A function that returns false has found the server at fault. */
#include "client/state.h"

static void note_tick(terrane_client *client, uint64_t tick) {
    if (tick > client->tick) {
        client->tick = tick;
    }
}

static bool take_welcome(terrane_client *client, wire_welcome *welcome) {
    if (client->login != LOGIN_ASKED) {
        return false;
    }
    if (!client->moving.is_under_way) {
        const wire_welcome earlier = client->welcome;
        client->welcome = *welcome;
        *welcome = earlier; /* Freed with the message. */
    } else if (welcome->world.content_version == client->welcome.world.content_version &&
               welcome->player == client->welcome.player) {
        client->welcome.resumed = welcome->resumed; /* The mirror still points into the first. */
    } else {
        client_end_connection(client, TERRANE_REASON_LOST, NULL);
        return true;
    }
    client->login = LOGIN_WELCOMED;
    client->tick = 0; /* The server may have started again. */
    return true;
}

static bool take_own_state(terrane_client *client, const wire_own_state *state) {
    const prediction_verdict verdict = prediction_confirm(&client->path, state);
    if (verdict == PREDICTION_IMPOSSIBLE) {
        return false;
    }
    note_tick(client, state->tick);
    client->stats.corrections += verdict == PREDICTION_CORRECTED;
    client_predict(client, client->time.input_us);
    if (verdict == PREDICTION_TELEPORTED) {
        client_end_glide(client);
    }
    mirror_move_player(&client->view, client->welcome.player, terrane_client_player(client).confirmed);
    if (verdict == PREDICTION_TELEPORTED) {
        client_follow_with_origin(client); /* Before the new place's objects are drawn from the old origin. */
        if (client->callbacks.teleported != NULL) {
            client->callbacks.teleported(client->callbacks.context);
        }
    }
    return true;
}

static bool take_self(terrane_client *client, const wire_self *self) {
    if (client->moving.is_under_way && !client->moving.is_reading_former) {
        note_tick(client, self->state.tick);
        handover_finish(client, self);
        return true;
    }
    if (client->state == TERRANE_PLAYING) {
        /* The inputs that it confirms are judged by what was predicted under the old move def. */
        if (!take_own_state(client, &self->state)) {
            return false;
        }
        prediction_set_move(&client->path, self);
        client_predict(client, client->time.input_us);
        return true;
    }
    client->path = (prediction){.confirmed = self->state, .move = self->move, .move_vehicle = self->state.vehicle};
    client->time = pace_start(self->state.tick);
    client_end_glide(client);
    note_tick(client, self->state.tick);
    client_start_playing(client);
    return true;
}

typedef struct {
    terrane_client *client;
    uint64_t tick;
} snapshot_context;

static void take_mover(void *context, terrane_column column, snapshot_mover mover) {
    const snapshot_context *from = context;
    from->client->stats.mover_updates++;
    from->client->updates_with_height += snapshot_record_has_height(mover.record);
    mirror_apply_mover(&from->client->view, column, mover, from->tick);
}

static bool take_snapshot(terrane_client *client, const wire_snapshot *snapshot) {
    client->stats.snapshots++;
    client->view.snapshots++;
    client->stats.mover_bytes += snapshot->movers.size;
    return take_own_state(client, &snapshot->state) &&
           snapshot_read(snapshot, take_mover, &(snapshot_context){client, snapshot->state.tick});
}

static void take_reply(terrane_client *client, const wire_reply *answer) {
    if (requests_remove(&client->requests, answer->request)) {
        const terrane_reply reply = {answer->request, answer->ok ? TERRANE_DONE : TERRANE_REFUSED, answer->result};
        CALL_BACK(&client->callbacks, replied, &reply);
    }
}

static bool take_object(terrane_client *client, wire_object *state) {
    const terrane_world *world = &client->welcome.world;
    if (state->kind >= world->kind_count) {
        return false;
    }
    if (state->id == client->welcome.player) {
        const terrane_body body = client_player_body(client, client->path.confirmed.body, state->parent);
        mirror_put_player(&client->view, state, &world->kinds[state->kind], body);
    } else {
        mirror_put_object(&client->view, state, &world->kinds[state->kind]);
    }
    return true;
}

static bool take_cell(terrane_client *client, wire_cell *cell) {
    mirror_open_cell(&client->view, cell->column);
    for (size_t i = 0; i < cell->object_count; i++) {
        /* All viewers share a cell's chunks, so there the player lacks what only it may see. */
        if (cell->objects[i].id != client->welcome.player && !take_object(client, &cell->objects[i])) {
            return false;
        }
    }
    if (cell->last) {
        mirror_complete_cell(&client->view, cell->column);
    }
    return true;
}

static bool take_once_welcomed(terrane_client *client, wire_server_message *message) {
    switch (message->type) {
    case WIRE_CLOCK:
        client->clock = message->as.clock;
        note_tick(client, client->clock.tick);
        return true;
    case WIRE_SELF:
        return take_self(client, &message->as.self);
    case WIRE_REPLY:
        take_reply(client, &message->as.reply);
        return true;
    case WIRE_EVENT:
        CALL_BACK(&client->callbacks, event, message->as.event.name, message->as.event.data);
        return true;
    case WIRE_CELL:
        return take_cell(client, &message->as.cell);
    case WIRE_DROP_CELL:
        mirror_drop_objects(&client->view, (terrane_tile){0, message->as.drop_cell.x, message->as.drop_cell.z});
        return true;
    case WIRE_DROP_FAR:
        mirror_drop_objects(&client->view, message->as.drop_far);
        return true;
    case WIRE_OBJECT:
        return take_object(client, &message->as.object);
    case WIRE_GONE:
        if (message->as.gone != client->welcome.player) {
            mirror_remove_object(&client->view, message->as.gone);
        }
        return true;
    default:
        return false;
    }
}

static bool answers_a_voucher(wire_type type) {
    return type == WIRE_CHALLENGE || type == WIRE_REFUSE || type == WIRE_REDIRECT;
}

/* Ground and snapshots have channels of their own, so they can overtake the welcome. */
static bool take_message(terrane_client *client, wire_server_message *message, slice packet) {
    if (handshake_is_awaited(client) && !answers_a_voucher(message->type)) {
        return false;
    }
    switch (message->type) {
    case WIRE_UNKNOWN:
        return true;
    case WIRE_CHALLENGE:
        return handshake_answer(client, message->as.challenge);
    case WIRE_TICKET:
        return handshake_take_ticket(client, &message->as.ticket);
    case WIRE_REDIRECT:
        handover_follow(client, &message->as.redirect);
        return true;
    case WIRE_FALLBACKS:
        connection_set_fallbacks(&client->line, message->as.fallbacks);
        return true;
    case WIRE_WELCOME:
        return take_welcome(client, &message->as.welcome);
    case WIRE_REFUSE:
        client_end_connection(client, message->as.refuse.reason, message->as.refuse.text);
        return true;
    case WIRE_GROUND:
    case WIRE_FAR:
    case WIRE_FAR_CHANGE:
    case WIRE_HEIGHTS:
    case WIRE_OFFER:
        return client_take_tile_message(client, message, packet);
    case WIRE_DROP_GROUND:
        mirror_drop_ground(&client->view, message->as.drop_ground);
        return true;
    case WIRE_SNAPSHOT:
        return client->state != TERRANE_PLAYING || (client->moving.is_under_way && !client->moving.is_reading_former) ||
               take_snapshot(client, &message->as.snapshot);
    default:
        return client->login == LOGIN_WELCOMED && take_once_welcomed(client, message);
    }
}

static bool is_for_the_mirror(wire_type type) {
    return type >= WIRE_GROUND && type <= WIRE_OFFER && type != WIRE_SNAPSHOT;
}

static void take_bytes(terrane_client *client, slice bytes) {
    const wire_type type = wire_peek_type(bytes);
    if (type == WIRE_WELCOME || is_for_the_mirror(type)) {
        handover_leave_former(client);
    }
    client->stats.ground_bytes += type == WIRE_GROUND || type == WIRE_HEIGHTS ? bytes.size : 0;
    client->stats.far_bytes += type == WIRE_FAR || type == WIRE_FAR_CHANGE ? bytes.size : 0;
    client->stats.cell_bytes += type == WIRE_CELL ? bytes.size : 0;
    if (client->only_counts && is_for_the_mirror(type)) {
        return;
    }
    wire_server_message message;
    if (!wire_decode_server(&client->reader, bytes, &message)) {
        client_end_connection(client, TERRANE_REASON_BAD_SERVER, NULL);
        return;
    }
    if (!take_message(client, &message, bytes)) {
        client_end_connection(client, TERRANE_REASON_BAD_SERVER, NULL);
    }
    wire_server_message_free(&message);
}

/* A new socket can get the port of a connection that the server has not yet given up. ENet then takes what is sent to
 * that one for its own, and its sequence numbers are spoilt. */
static bool is_for_an_older_connection(const terrane_client *client, wire_channel channel, slice packet) {
    return channel != WIRE_CONTROL ||
           (client->state == TERRANE_RECONNECTING && !answers_a_voucher(wire_peek_type(packet)));
}

void client_take_packet(terrane_client *client, wire_channel channel, slice packet) {
    client->stats.received_bytes += packet.size;
    if (handshake_is_awaited(client) && is_for_an_older_connection(client, channel, packet)) {
        client_end_connection(client, TERRANE_REASON_LOST, NULL);
    } else if (handshake_is_awaited(client)) {
        take_bytes(client, packet); /* It is not sealed, so nothing may ride in behind the challenge. */
    } else if (handshake_open(client, channel, &packet)) {
        do {
            take_bytes(client, unpack_split(&packet));
        } while (packet.size > 0 && client->login != LOGIN_NONE);
    }
}
