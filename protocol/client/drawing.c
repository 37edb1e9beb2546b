/* Where things are between ticks: the steered body on its way to its prediction, the others on their trails, and
 * children on their parents. */
#include "client/state.h"
#include "support/integer.h"

#define MAX_PARENTS 8 /* More than a server allows, and an end to a circle of them. */

static terrane_pose pose_of(terrane_body body) {
    return (terrane_pose){body.position, {.yaw = body.yaw}};
}

static terrane_pose attach(terrane_pose parent, terrane_attachment seat) {
    const terrane_vector offset = {seat.offset.x, seat.offset.y, seat.offset.z};
    return (terrane_pose){terrane_position_add(parent.position, terrane_vector_turn(offset, parent.rotation.yaw)),
                          {.yaw = (uint16_t)(parent.rotation.yaw + seat.yaw)}};
}

terrane_attachment client_seat(const terrane_client *client) {
    const terrane_object *player = mirror_object(&client->view, client->welcome.player);
    return player != NULL ? mirror_parent(player) : (terrane_attachment){0};
}

terrane_body client_player_body(const terrane_client *client, terrane_body steered, terrane_attachment seat) {
    if (seat.id == 0 || seat.id != client->path.confirmed.vehicle) {
        return steered;
    }
    const terrane_pose seated = attach(pose_of(steered), seat);
    return (terrane_body){.position = seated.position, .yaw = seated.rotation.yaw, .footing = TERRANE_ON_OBJECT};
}

static terrane_pose glide_pose(const glide *drawn, int64_t input_us) {
    return trail_blend(drawn->from, drawn->to, integer_clamp(input_us - drawn->start_us, 0, TERRANE_TICK_US),
                       TERRANE_TICK_US);
}

void client_predict(terrane_client *client, int64_t start_us) {
    const terrane_scene scene = terrane_client_scene(client);
    prediction_advance(&client->path, &scene);
    const terrane_pose to = pose_of(prediction_body(&client->path));
    glide *drawn = &client->drawn;
    if (!terrane_position_equal(to.position, drawn->to.position) || to.rotation.yaw != drawn->to.rotation.yaw) {
        *drawn = (glide){glide_pose(drawn, start_us), to, start_us};
    }
}

void client_end_glide(terrane_client *client) {
    const terrane_pose at = pose_of(prediction_body(&client->path));
    client->drawn = (glide){.from = at, .to = at};
}

static terrane_pose drawn_pose(const terrane_client *client, const terrane_object *object, int parents_left) {
    const terrane_attachment seat = mirror_parent(object);
    const terrane_object *parent = seat.id != 0 && parents_left > 0 ? mirror_object(&client->view, seat.id) : NULL;
    if (parent != NULL) {
        return attach(drawn_pose(client, parent, parents_left - 1), seat);
    }
    if (object->id == client->welcome.player || object->id == client->path.confirmed.vehicle) {
        return glide_pose(&client->drawn, client->time.input_us);
    }
    const trail *steps = mirror_trail(object);
    return steps != NULL ? trail_pose(steps, client->time.server_us)
                         : (terrane_pose){object->position, object->rotation};
}

terrane_pose terrane_client_pose(const terrane_client *client, const terrane_object *object) {
    terrane_pose drawn = drawn_pose(client, object, MAX_PARENTS);
    drawn.rotation.pitch = object->rotation.pitch;
    drawn.rotation.roll = object->rotation.roll;
    return drawn;
}
