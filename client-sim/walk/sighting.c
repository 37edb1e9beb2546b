#include "sighting.h"

#include <inttypes.h>
#include <string.h>

#include "support/memory.h"

static const char *watched_prop(const char *kind) {
    static const struct {
        const char *kind, *prop;
    } watched[] = {
        {"camp", "resources"}, {"chest", "opened"}, {"crop", "growth"}, {"enemy", "alive"}, {"grass", "trampled"},
    };
    for (size_t i = 0; i < COUNT_OF(watched); i++) {
        if (strcmp(kind, watched[i].kind) == 0) {
            return watched[i].prop;
        }
    }
    return "";
}

double sighting_value(const terrane_client *client, const terrane_object *object) {
    const terrane_value value = terrane_client_prop(client, object, watched_prop(object->kind->name));
    switch (value.type) {
    case TERRANE_FLAG:
        return value.as.flag;
    case TERRANE_INTEGER:
        return (double)value.as.integer;
    case TERRANE_NUMBER:
        return value.as.number;
    default:
        return 0;
    }
}

sighting sighting_by_client(const walker *self, terrane_id id) {
    sighting seen = {.taken = true, .time_us = terrane_client_world_time_us(self->client)};
    const terrane_object *object = terrane_client_object(self->client, id);
    if (object) {
        seen.present = true;
        snprintf(seen.kind, sizeof seen.kind, "%s", object->kind->name);
        seen.position = object->position;
        seen.rotation = object->rotation;
        seen.value = sighting_value(self->client, object);
    }
    return seen;
}

sighting sighting_from_reply(const json_t *reply) {
    const json_t *object = json_object_get(reply, "object");
    const char *kind = json_string_value(json_object_get(object, "kind"));
    sighting seen = {.taken = true,
                     .present = true,
                     .time_us = reply_time_us(reply, "world_time_s"),
                     .position = reply_position(object, "pos")};
    snprintf(seen.kind, sizeof seen.kind, "%s", kind ? kind : "");
    const json_t *value = json_object_get(json_object_get(object, "props"), watched_prop(seen.kind));
    seen.value = json_is_true(value) ? 1 : json_number_value(value);
    return seen;
}

/* A refusal means that the object is gone. If the server is gone instead, the status that follows fails too. */
bool sighting_by_server(walker *self, terrane_id id, sighting *seen_out) {
    failure refusal = {0};
    json_t *reply = admin_link_ask(&self->server->admin, &refusal, "object %" PRIu64, id);
    if (reply) {
        *seen_out = sighting_from_reply(reply);
        json_decref(reply);
        return true;
    }
    server_status status;
    const bool ok = walker_status(self, &status);
    *seen_out = (sighting){.taken = true, .time_us = status.time_us};
    return ok;
}
