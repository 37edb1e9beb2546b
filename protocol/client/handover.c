/* Following a redirect. Before a login that is only another address to dial. During play the old connection stays open
 * beside the new one, so that the view never stops, and the inputs and requests that it did not take go on to the new.
 */
#include "client/state.h"

#define MAX_FORMER_EVENTS 1024 /* In one update. */

static void swap_connections(terrane_client *client) {
    handover *moving = &client->moving;
    cipher *keys = client->keys;
    const login_stage login = client->login;
    client->keys = moving->other_keys;
    client->login = moving->other_login;
    moving->other_keys = keys;
    moving->other_login = login;
    client->line.network.swap(client->line.network.context);
}

void handover_follow(terrane_client *client, const wire_address *to) {
    handover *moving = &client->moving;
    if (client->line.network.swap == NULL || moving->is_reading_former) {
        client_end_connection(client, TERRANE_REASON_LOST, NULL);
        return;
    }
    if (client->state == TERRANE_PLAYING && !moving->is_under_way) {
        *moving = (handover){.is_under_way = true, .hears_former = true};
        swap_connections(client);
        client->line.phase = CONNECTION_OVER;
    }
    client->login = LOGIN_NONE;
    handshake_end(client);
    connection_redirect(&client->line, to, client->now_us);
}

/* With the connections swapped. */
static void close_former(terrane_client *client, bool is_connected) {
    if (is_connected) {
        client->line.network.disconnect(client->line.network.context);
    }
    cipher_destroy(client->keys);
    client->keys = NULL;
    client->login = LOGIN_NONE;
    client->moving.hears_former = false;
    client->wants.count = 0;
    mirror_keep_as_old(&client->view);
}

void handover_hear_former(terrane_client *client) {
    handover *moving = &client->moving;
    if (!moving->hears_former) {
        return;
    }
    swap_connections(client);
    moving->is_reading_former = true;
    const client_link *network = &client->line.network;
    link_event event;
    for (int i = 0; i < MAX_FORMER_EVENTS && moving->hears_former && network->receive(network->context, &event); i++) {
        if (event.type == LINK_PACKET) {
            client_take_packet(client, event.channel, event.packet);
        } else {
            close_former(client, false);
        }
    }
    moving->is_reading_former = false;
    swap_connections(client);
}

static void hang_up_on_former(terrane_client *client) {
    swap_connections(client);
    close_former(client, true);
    swap_connections(client);
}

void handover_leave_former(terrane_client *client) {
    if (client->moving.hears_former && !client->moving.is_reading_former) {
        hang_up_on_former(client);
    }
}

/* The old server's last `self` confirmed every input that it took, so those that are left count from 1 again. */
void handover_finish(terrane_client *client, const wire_self *self) {
    prediction *path = &client->path;
    client->stats.corrections += !terrane_position_equal(path->confirmed.body.position, self->state.body.position);
    path->confirmed = self->state;
    prediction_set_move(path, self);
    const pace before = client->time;
    client->time = pace_start(self->state.tick);
    client->time.input_us = before.input_us;
    client->time.inputs_due = before.inputs_due;
    client->inputs_sent_us = client->now_us - 2 * TERRANE_TICK_US;
    client->moving.is_under_way = false;
    client->stats.handovers++;
    connection_logged_in(&client->line);
    client_repeat_requests(client, client->welcome.resumed);
}

bool handover_give_up(terrane_client *client) {
    if (client->moving.is_reading_former) {
        close_former(client, true);
        return true;
    }
    handover_leave_former(client);
    client->moving.is_under_way = false;
    return false;
}
