#include "catalog.h"

static terrane_value_type value_type_of(prop_type type) {
    static const terrane_value_type types[] = {
        [PROP_FLAG] = TERRANE_FLAG, [PROP_INTEGER] = TERRANE_INTEGER, [PROP_NUMBER] = TERRANE_NUMBER,
        [PROP_TEXT] = TERRANE_TEXT, [PROP_ID] = TERRANE_INTEGER,      [PROP_LIST] = TERRANE_LIST,
        [PROP_MAP] = TERRANE_MAP};
    return types[type];
}

static terrane_kind describe_kind(const kind *of, terrane_prop *props_out, prop_audiences *audiences_out) {
    terrane_kind described = {.name = of->name,
                              .props = props_out,
                              .colliders = of->colliders,
                              .collider_count = of->collider_count,
                              .far_shape = of->far.shape,
                              .blocks = of->collider_count > 0 && of->body == NULL && of->route == NULL};
    for (uint32_t i = 0; i < of->prop_count; i++) {
        const prop *declared = &of->props[i];
        if (declared->seen_by == SEEN_BY_SERVER) {
            continue;
        }
        const bool restricted = declared->seen_by != SEEN_BY_ALL;
        *(restricted ? &audiences_out->restricted : &audiences_out->open) |= UINT32_C(1) << i;
        audiences_out->listed |= (uint32_t)(declared->seen_by == SEEN_BY_LISTED) << i;
        if (declared == of->collider_prop) {
            described.collider_prop = &props_out[described.prop_count];
        }
        props_out[described.prop_count++] = (terrane_prop){.name = declared->name,
                                                           .number = i,
                                                           .type = value_type_of(declared->type),
                                                           .restricted = restricted,
                                                           .initial = restricted ? terrane_nil() : declared->initial,
                                                           .rate = declared->rate};
    }
    return described;
}

catalog catalog_create(const content *base) {
    uint32_t kind_count = 0;
    const kind *kinds = content_kinds(base, &kind_count);
    size_t prop_count = 0;
    for (uint32_t i = 0; i < kind_count; i++) {
        prop_count += kinds[i].prop_count;
    }
    catalog known = {.kinds = memory_zeroed(kind_count, sizeof(terrane_kind)),
                     .props = memory_zeroed(prop_count, sizeof(terrane_prop)),
                     .audiences = memory_zeroed(kind_count, sizeof(prop_audiences))};
    terrane_prop *next_props = known.props;
    for (uint32_t i = 0; i < kind_count; i++) {
        known.kinds[i] = describe_kind(&kinds[i], next_props, &known.audiences[i]);
        next_props += known.kinds[i].prop_count;
    }
    const content_settings *settings = content_get_settings(base);
    known.description =
        (terrane_world){.name = settings->name,
                        .server_version = TERRANE_VERSION,
                        .content_version = settings->version,
                        .radius_m = {settings->radius_m[0], settings->radius_m[1], settings->radius_m[2]},
                        .bounds = settings->bounds,
                        .sea_level_units = settings->sea_level_units,
                        .collider_reach_units = settings->collider_reach_units,
                        .kinds = known.kinds,
                        .kind_count = kind_count};
    return known;
}

void catalog_free(catalog *known) {
    free(known->kinds);
    free(known->props);
    free(known->audiences);
}

uint32_t catalog_open_props(const catalog *known, const object *thing) {
    return known->audiences[object_kind(thing)->index].open;
}

uint32_t catalog_secrets(const catalog *known, const object *thing, terrane_id player_id) {
    const uint32_t listed = known->audiences[object_kind(thing)->index].listed;
    return listed && object_id(thing) != player_id ? listed & object_props_seen_by(thing, player_id) : 0;
}

uint32_t catalog_own_secrets(const catalog *known, const object *player_object) {
    return known->audiences[object_kind(player_object)->index].restricted &
           object_props_seen_by(player_object, object_id(player_object));
}

wire_object catalog_describe(const catalog *known, const object *thing, uint32_t secrets,
                             wire_prop props_out[KIND_MAX_PROPS]) {
    const kind *of = object_kind(thing);
    const uint32_t seen = known->audiences[of->index].open | secrets;
    uint32_t count = 0;
    for (uint32_t i = 0; i < of->prop_count; i++) {
        if (!(seen >> i & 1)) {
            continue;
        }
        const prop *declared = &of->props[i];
        const bool has_rate = declared->rate.period_us != 0;
        int64_t since_us = 0;
        const terrane_value value = object_prop_as_set(thing, declared, &since_us);
        if (has_rate || (secrets >> i & 1) || !terrane_value_equal(value, declared->initial)) {
            props_out[count++] = (wire_prop){.number = i, .value = value, .since_us = has_rate ? since_us : 0};
        }
    }
    const pose at = object_pose(thing);
    const attachment parent = object_parent(thing);
    return (wire_object){.id = object_id(thing),
                         .kind = of->index,
                         .position = at.position,
                         .rotation = at.rotation,
                         .scale = object_scale(thing),
                         .name = object_name(thing),
                         .props = props_out,
                         .prop_count = count,
                         .parent = {parent.id, parent.offset, parent.yaw}};
}
