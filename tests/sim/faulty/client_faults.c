/* Faults in the client library. */
#include "planted.h"
#include "terrane/client.h"

WRAP(terrane_client_create);
WRAP(terrane_ground_destroy);
WRAP(terrane_mesh_ground);

/* The one client of the process, and the callbacks that its owner gave. */
static terrane_client *client;
static terrane_client_callbacks owner;

static void rebase_badly(void *context, terrane_vector shift) {
    size_t cursor = 0;
    const terrane_object *object = terrane_client_next_object(client, &cursor);
    if (planted("rebase-doubles") && object) {
        owner.object_added(context, object);
    }
    shift.x += planted("rebase-slips");
    owner.rebased(context, shift);
}

terrane_status wrapped_terrane_client_create(const terrane_client_def *def, terrane_client **client_out) {
    terrane_client_def changed = *def;
    owner = def->callbacks;
    changed.callbacks.rebased = rebase_badly;
    const terrane_status status = real_terrane_client_create(&changed, client_out);
    client = *client_out;
    return status;
}

void wrapped_terrane_ground_destroy(terrane_ground *ground) {
    if (!planted("client-leaks")) {
        real_terrane_ground_destroy(ground);
    }
}

terrane_mesh wrapped_terrane_mesh_ground(const terrane_ground *ground, terrane_layout layout) {
    if (planted("east-edge-unsnapped")) {
        layout.edge_level[TERRANE_EAST] = (uint8_t)ground->tile.level;
    }
    if (planted("parent-drawn-under-child")) {
        layout.child_mask &= (uint16_t)(layout.child_mask - 1);
    }
    return real_terrane_mesh_ground(ground, layout);
}
