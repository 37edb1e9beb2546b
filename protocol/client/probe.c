#include "client/probe.h"

#include "client/state.h"

void probe_stop_mirroring(terrane_client *client) {
    client->only_counts = true;
}

void probe_drop_connection(terrane_client *client) {
    client_end_connection(client, TERRANE_REASON_LOST, NULL);
}

uint64_t probe_tile_bytes(const terrane_client *client) {
    return client->stats.ground_bytes + client->stats.cell_bytes + client->stats.far_bytes;
}

uint64_t probe_height_bytes(const terrane_client *client) {
    return client->updates_with_height * SNAPSHOT_HEIGHT_BYTES;
}

link_traffic probe_traffic(const terrane_client *client) {
    return enet_link_traffic(&client->line.network);
}

uint64_t probe_mover_tick(const terrane_object *moving) {
    return mirror_mover_tick(moving);
}
