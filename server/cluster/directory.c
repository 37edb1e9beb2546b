#include "directory.h"

#include <string.h>

#include "json_line.h"
#include "wire/fields.h"

#define CLIENT_SILENCE_MS 2000 /* By then a standby is about to take over. */
#define MAX_SERVERS 4096

void directory_free(directory *known) {
    array_free(&known->servers);
}

void directory_set_time(directory *known, int64_t now_ms) {
    known->now_ms = now_ms;
    size_t kept = 0;
    for (size_t i = 0; i < known->servers.count; i++) {
        if (now_ms - known->servers.items[i].heard_ms < DIRECTORY_SILENCE_MS) {
            known->servers.items[kept++] = known->servers.items[i];
        }
    }
    known->servers.count = kept;
}

void directory_note(directory *known, notice heard) {
    /* One without an address has said goodbye. */
    heard.heard_ms = known->now_ms - (heard.address.text[0] == 0 ? DIRECTORY_SILENCE_MS : 0);
    for (size_t i = 0; i < known->servers.count; i++) {
        if (known->servers.items[i].server_id == heard.server_id) {
            known->servers.items[i] = heard;
            return;
        }
    }
    if (known->servers.count < MAX_SERVERS) {
        array_push(&known->servers, heard);
    }
}

void directory_pack_notice(const directory *known, const notice *own, buffer *out) {
    pack_array(out, 9);
    pack_integer(out, (int64_t)own->server_id);
    pack_text(out, zones_get(known->settings->zones, own->zone)->name);
    pack_text(out, own->address.text);
    pack_integer(out, (int64_t)own->content_version);
    pack_integer(out, own->epoch);
    pack_integer(out, own->lag_ms);
    pack_integer(out, own->players);
    pack_flag(out, own->has_room);
    pack_flag(out, own->is_failing);
}

void directory_hear(directory *known, slice packed) {
    unpacker reader = {0};
    msgpack_object root;
    field_reader in = fields_of(unpack(&reader, packed, &root) ? &root : NULL);
    char name[ZONE_NAME_MAX_BYTES + 1] = "";
    notice heard = {.server_id = (uint64_t)fields_integer(&in, INT64_MIN, INT64_MAX)};
    fields_check(&in, unpack_text(fields_next(&in), name, sizeof name));
    fields_check(&in, unpack_text(fields_next(&in), heard.address.text, sizeof heard.address.text));
    heard.zone = zones_find(known->settings->zones, name);
    heard.content_version = (uint64_t)fields_integer(&in, INT64_MIN, INT64_MAX);
    heard.epoch = fields_integer(&in, 0, INT64_MAX);
    heard.lag_ms = fields_integer(&in, 0, INT64_MAX);
    heard.players = (uint32_t)fields_integer(&in, 0, UINT32_MAX);
    heard.has_room = fields_flag(&in);
    heard.is_failing = fields_flag(&in);
    if (in.ok && heard.zone != 0) {
        directory_note(known, heard);
        directory_set_time(known, known->now_ms);
    }
    unpacker_free(&reader);
}

const notice *directory_any_owner(const directory *known, zone_number number) {
    const notice *newest = NULL;
    for (size_t i = 0; i < known->servers.count; i++) {
        const notice *each = &known->servers.items[i];
        if (each->zone == number && each->epoch > (newest != NULL ? newest->epoch : 0)) {
            newest = each;
        }
    }
    return newest;
}

const notice *directory_owner(const directory *known, zone_number number) {
    const notice *owner = directory_any_owner(known, number);
    return owner != NULL && owner->content_version == known->settings->version ? owner : NULL;
}

static void add_fallback(wire_fallbacks *fallbacks, const notice *server) {
    if (server != NULL && fallbacks->count < WIRE_MAX_FALLBACKS) {
        memcpy(fallbacks->addresses[fallbacks->count++].text, server->address.text, strlen(server->address.text));
    }
}

/* The zone's standbys, one other zone's owner who will know of any successor, and then the zone's owner again. */
wire_fallbacks directory_fallbacks(const directory *known, zone_number own) {
    wire_fallbacks fallbacks = {.silence_ms = CLIENT_SILENCE_MS};
    for (size_t i = 0; i < known->servers.count && fallbacks.count + 2 < WIRE_MAX_FALLBACKS; i++) {
        if (known->servers.items[i].zone == own && known->servers.items[i].epoch == 0) {
            add_fallback(&fallbacks, &known->servers.items[i]);
        }
    }
    const zone_number count = known->settings->zones.count;
    const notice *other = NULL;
    for (int step = 0; other == NULL && step < count - 1; step++) {
        other = directory_owner(known, (zone_number)((own + step) % count + 1));
    }
    add_fallback(&fallbacks, other);
    add_fallback(&fallbacks, directory_owner(known, own));
    return fallbacks;
}

/* Null for an open end. */
static json_t *describe_edge(int32_t column) {
    const int64_t metres = (int64_t)column * TERRANE_CELL_M;
    return llabs(metres) <= TERRANE_WORLD_EDGE_M ? json_integer(metres) : json_null();
}

static const char *state_of(const directory *known, const notice *owner) {
    if (owner == NULL) {
        return "down";
    }
    if (owner->content_version != known->settings->version) {
        return "other world";
    }
    return owner->is_failing ? "refusing" : "up";
}

static json_t *describe_zone(const directory *known, zone_number number) {
    const zone *of = zones_get(known->settings->zones, number);
    const notice *owner = directory_any_owner(known, number);
    json_t *standbys = json_array();
    int64_t standby_lag_ms = -1;
    for (size_t i = 0; i < known->servers.count; i++) {
        const notice *each = &known->servers.items[i];
        if (each->zone == number && each->epoch == 0) {
            json_array_append_new(standbys, json_line_text(each->address.text));
            standby_lag_ms = each->lag_ms > standby_lag_ms ? each->lag_ms : standby_lag_ms;
        }
    }
    return json_pack("{ss ss so so so so so s[oooo]}", "name", of->name, "state", state_of(known, owner), "owner",
                     owner != NULL ? json_line_text(owner->address.text) : json_null(), "players",
                     owner != NULL ? json_integer(owner->players) : json_null(), "commit_lag_ms",
                     owner != NULL ? json_integer(owner->lag_ms) : json_null(), "standbys", standbys, "standby_lag_ms",
                     standby_lag_ms >= 0 ? json_integer(standby_lag_ms) : json_null(), "bounds",
                     describe_edge(of->area.first.x), describe_edge(of->area.first.z),
                     describe_edge(of->area.last.x + 1), describe_edge(of->area.last.z + 1));
}

json_t *directory_describe(const directory *known) {
    json_t *rows = json_array();
    for (zone_number number = 1; number <= known->settings->zones.count; number++) {
        json_array_append_new(rows, describe_zone(known, number));
    }
    return rows;
}
