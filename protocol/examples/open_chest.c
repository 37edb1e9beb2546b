/* Walks to the nearest chest and opens it: open_chest HOST:PORT */
#include <stdio.h>
#include <terrane/client.h>

static void replied(void *exit_code, const terrane_reply *reply) {
    puts(reply->outcome == TERRANE_DONE ? "opened" : reply->result.as.text);
    *(int *)exit_code = reply->outcome != TERRANE_DONE;
}

int main(int argc, char **argv) {
    int exit_code = -1;
    terrane_client_def def = terrane_client_def_default();
    def.address = argc > 1 ? argv[1] : "127.0.0.1:7777";
    def.account = "ada";
    def.callbacks = (terrane_client_callbacks){.context = &exit_code, .replied = replied};
    terrane_client *client;
    const terrane_status status = terrane_client_create(&def, &client);
    if (status != TERRANE_OK) {
        fprintf(stderr, "%s: %s\n", def.address, terrane_status_text(status));
        return 1;
    }
    for (uint32_t request = 0; exit_code < 0; terrane_client_wait(client, 5)) {
        terrane_client_update(client, terrane_now_us());
        const terrane_player me = terrane_client_player(client);
        const terrane_object *chest = terrane_client_nearest(client, "chest", me.confirmed.position);
        if (terrane_client_state(client) == TERRANE_CLOSED) {
            fprintf(stderr, "%s: %s\n", def.address, terrane_client_reason_text(client));
            exit_code = 1;
        } else if (chest != NULL && request == 0 && terrane_client_inputs_due(client) > 0) {
            const terrane_vector way = terrane_position_subtract(chest->position, me.confirmed.position);
            if (terrane_vector_within(way, 3 * TERRANE_UNITS_PER_M)) {
                terrane_client_act(client, &(terrane_action){.name = "open", .target = chest->id}, &request);
            } else { /* A step is cut to the player's speed. */
                terrane_client_move(client, (terrane_input){.x_units = (int32_t)way.x, .z_units = (int32_t)way.z});
            }
        }
    }
    terrane_client_destroy(client);
    return exit_code;
}
