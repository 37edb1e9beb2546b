/* Faults in the server. */
#include "planted.h"
#include "route.h"
#include "terrane/move.h"
#include "wire/snapshot.h"

WRAP(route_at);
WRAP(snapshot_add_cell);
WRAP(snapshot_add_packed);
WRAP(terrane_ground_destroy);
WRAP(terrane_move);

route_point wrapped_route_at(const route *path, int64_t elapsed_us) {
    return real_route_at(path, elapsed_us - (planted("route-lags") ? 1000 : 0));
}

size_t wrapped_snapshot_add_cell(snapshot_writer *writer, terrane_column column, const snapshot_mover *movers,
                                 size_t count) {
    return planted("movers-unsent") ? count : real_snapshot_add_cell(writer, column, movers, count);
}

bool wrapped_snapshot_add_packed(snapshot_writer *writer, terrane_column column, slice packed) {
    return planted("movers-unsent") || real_snapshot_add_packed(writer, column, packed);
}

void wrapped_terrane_ground_destroy(terrane_ground *ground) {
    if (!planted("server-leaks")) {
        real_terrane_ground_destroy(ground);
    }
}

terrane_status wrapped_terrane_move(terrane_body *body, const terrane_move_def *def, terrane_input input,
                                    const terrane_scene *scene) {
    const terrane_status status = real_terrane_move(body, def, input, scene);
    if (planted("float-positions")) {
        terrane_vector units = terrane_position_units(body->position);
        units.x = (int64_t)(float)units.x;
        units.z = (int64_t)(float)units.z;
        body->position = terrane_position_from_units(units);
    }
    return status;
}
