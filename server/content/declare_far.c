/* A kind's `far`. */
#include "declare.h"

#include <math.h>
#include <string.h>

#include "far_solids.h"

#define MAX_SOLIDS 32
#define MIN_SIZE_M 0.05
#define MAX_HEIGHT_M 255 /* What 16 bits of far steps hold. */
#define DEFAULT_SIDES 6
#define MAX_COVER_COUNT 256
#define HEX_DIGITS "0123456789abcdefABCDEF"

static const double reach_m[3] = {KIND_MAX_REACH_M, MAX_HEIGHT_M, KIND_MAX_REACH_M};
static const char *const axis_names[] = {"x", "y", "z", NULL};

static terrane_colour declare_colour(field given, terrane_colour fallback) {
    const char *text = field_text(given, NULL);
    if (!text) {
        return fallback;
    }
    if (text[0] != '#' || strlen(text) != strlen("#rrggbb") || text[1 + strspn(text + 1, HEX_DIGITS)] != '\0') {
        field_blame(given, "must be \"#rrggbb\", such as \"#2f6b3a\", not '%.32s'", text);
        return fallback;
    }
    const unsigned long bits = strtoul(text + 1, NULL, 16);
    return (terrane_colour){(uint8_t)(bits >> 16), (uint8_t)(bits >> 8), (uint8_t)bits};
}

static double declare_length_m(field given, double max_m) {
    field_require(given);
    return field_number(given, MIN_SIZE_M, max_m, MIN_SIZE_M);
}

static void declare_round_size(field table, far_solid *solid) {
    field_record(table, FIELD_NAMES("shape", "radius", "height", "sides", "at", "yaw", "colour"));
    solid->size_m[0] = solid->size_m[2] = 2 * declare_length_m(field_get(&table, "radius"), KIND_MAX_REACH_M);
    solid->size_m[1] = declare_length_m(field_get(&table, "height"), MAX_HEIGHT_M);
    solid->sides = (int)field_integer(field_get(&table, "sides"), 3, FAR_MAX_SIDES, DEFAULT_SIDES);
}

static void declare_square_size(field table, far_solid *solid) {
    const field size = field_get(&table, "size");
    field_record(table, FIELD_NAMES("shape", "size", "at", "yaw", "colour"));
    if (field_require(size) && field_record(size, axis_names)) {
        for (int i = 0; i < 3; i++) {
            solid->size_m[i] = declare_length_m(field_get(&size, axis_names[i]), 2 * reach_m[i]);
        }
    }
}

static bool check_reach(field table, const far_solid *solid) {
    const double sine = fabs(sin(solid->yaw_radians)), cosine = fabs(cos(solid->yaw_radians));
    const double half_x = solid->size_m[0] / 2, half_z = solid->size_m[2] / 2;
    const double along_x = fabs(solid->base_m[0]) + (solid->sides ? half_x : half_x * cosine + half_z * sine);
    const double along_z = fabs(solid->base_m[2]) + (solid->sides ? half_z : half_x * sine + half_z * cosine);
    const double top = solid->base_m[1] + solid->size_m[1];
    if (fmax(along_x, along_z) > KIND_MAX_REACH_M + 1.0 / TERRANE_FAR_STEPS_PER_M) {
        return field_blame(table,
                           "reaches %.1f m from its object, and the limit is %d m; split it among several objects",
                           fmax(along_x, along_z), KIND_MAX_REACH_M);
    }
    return top <= MAX_HEIGHT_M || field_blame(table, "ends %.1f m up, and the limit is %d m", top, MAX_HEIGHT_M);
}

static void declare_solid(field table, terrane_colour colour, far_builder *shape) {
    const char *const *types =
        FIELD_NAMES([FAR_BOX] = "box", [FAR_CONE] = "cone", [FAR_CYLINDER] = "cylinder", [FAR_ROOF] = "roof");
    if (table.value.type != TERRANE_MAP) {
        field_blame(table, "must be a shape, such as { shape = \"cone\", radius = 2, height = 8 }");
        return;
    }
    const field named = field_get(&table, "shape"), at = field_get(&table, "at");
    const int type = field_require(named) ? field_choice(named, types, -1) : -1;
    if (type < 0) {
        return;
    }
    far_solid solid = {.type = (far_solid_type)type, .colour = declare_colour(field_get(&table, "colour"), colour)};
    if (solid.type == FAR_CONE || solid.type == FAR_CYLINDER) {
        declare_round_size(table, &solid);
    } else {
        declare_square_size(table, &solid);
    }
    field_record(at, axis_names);
    for (int i = 0; i < 3; i++) {
        solid.base_m[i] = field_number(field_get(&at, axis_names[i]), -reach_m[i], reach_m[i], 0);
    }
    solid.yaw_radians = fmod(field_number(field_get(&table, "yaw"), -1e9, 1e9, 0), 360) * M_PI / 180;
    if (check_reach(table, &solid)) {
        far_builder_add_solid(shape, &solid);
    }
}

static void declare_mesh(const content *base, field named, terrane_colour colour, far_builder *shape) {
    const obj_request request = {.folder = base->folder,
                                 .path = field_text(named, NULL),
                                 .colour = {colour.red, colour.green, colour.blue},
                                 .max_triangles = TERRANE_MAX_FAR_TRIANGLES,
                                 .max_reach_m = reach_m};
    obj_triangle_list triangles = {0};
    problem why;
    if (request.path && !obj_read(&request, &triangles, &why)) {
        field_blame(named, "%s", why.text);
    } else if (request.path) {
        for (size_t i = 0; i < triangles.count; i++) {
            far_builder_add_triangle(shape, &triangles.items[i]);
        }
        if (shape->indices.count == 0) {
            field_blame(named, "'%s' is too small to see; export it in metres", request.path);
        }
    }
    array_free(&triangles);
}

static terrane_far_shape keep_shape(content *base, const far_builder *shape, int32_t level) {
    terrane_far_vertex *vertices = pool_zeroed(&base->memory, shape->vertices.count, sizeof *vertices);
    uint16_t *indices = pool_zeroed(&base->memory, shape->indices.count, sizeof *indices);
    memcpy(vertices, shape->vertices.items, shape->vertices.count * sizeof *vertices);
    memcpy(indices, shape->indices.items, shape->indices.count * sizeof *indices);
    return (terrane_far_shape){vertices, indices, (uint32_t)shape->vertices.count, (uint32_t)shape->indices.count,
                               level};
}

static terrane_far_shape declare_shape(content *base, field table) {
    const terrane_colour grey = {160, 160, 160}, colour = declare_colour(field_get(&table, "colour"), grey);
    const int32_t level = (int32_t)field_integer(field_get(&table, "level"), 1, 2, 1);
    const field solids = field_get(&table, "shapes");
    far_builder shape = {0};
    declare_mesh(base, field_get(&table, "mesh"), colour, &shape);
    for (uint32_t i = 0, count = field_list(solids, 1, MAX_SOLIDS); i < count; i++) {
        declare_solid(field_entry(&solids, i), colour, &shape);
    }
    terrane_far_shape kept = {0};
    if (shape.indices.count > 3 * TERRANE_MAX_FAR_TRIANGLES || shape.vertices.count > TERRANE_MAX_FAR_VERTICES) {
        field_blame(table, "has %zu triangles, and the limit is %d; use fewer shapes or sides", shape.indices.count / 3,
                    TERRANE_MAX_FAR_TRIANGLES);
    } else if (shape.indices.count > 0) {
        kept = keep_shape(base, &shape, level);
    }
    far_builder_free(&shape);
    return kept;
}

static void declare_cover(field table, far_look *look) {
    static const int64_t default_counts[FAR_TINTS] = {[FAR_TINT_FOREST] = 8, [FAR_TINT_SETTLEMENT] = 2};
    const field cover = field_get(&table, "cover"), count = field_get(&table, "cover_count");
    const int tint =
        field_choice(cover, FIELD_NAMES([FAR_TINT_FOREST] = "forest", [FAR_TINT_SETTLEMENT] = "settlement"), -1);
    if (tint >= 0) {
        const int64_t needed = field_integer(count, 1, MAX_COVER_COUNT, default_counts[tint]);
        look->tint = (far_tint)tint;
        look->tint_weight = (FAR_COVER_WHOLE + needed - 1) / needed;
    } else if (field_given(count) && !field_given(cover)) {
        field_blame(count, "says how many make a cover; add cover = \"forest\" or \"settlement\", or remove it");
    }
}

far_look declare_far(content *base, field table, const kind *owner) {
    far_look look = {0};
    if (table.value.type == TERRANE_LIST && table.value.count > 0) {
        field_blame(table, "must name its list, as in { shapes = { { shape = ... } } }");
        return look;
    }
    if (!field_record(table, FIELD_NAMES("level", "shapes", "mesh", "colour", "scattered", "cover", "cover_count"))) {
        return look;
    }
    const bool drawn = field_given(field_get(&table, "shapes")) || field_given(field_get(&table, "mesh"));
    if (owner->body || owner->route) {
        field_blame(table, "is only for what stands still, and this kind has a %s; remove it",
                    owner->body ? "body" : "route");
    } else if (!drawn && field_given(field_get(&table, "level"))) {
        field_blame(table, "has a level but nothing to show there; add 'shapes' or 'mesh'");
    } else if (!drawn && !field_given(field_get(&table, "cover"))) {
        field_blame(table, "needs 'shapes', 'mesh' or 'cover'");
    }
    look.shape = declare_shape(base, table);
    look.hides_scattered = !field_flag(field_get(&table, "scattered"), true);
    declare_cover(table, &look);
    return look;
}

uint64_t declare_far_hash(const content *base, uint64_t hash) {
    for (size_t k = 0; k < base->kinds.count; k++) {
        const terrane_far_shape *shape = &base->kinds.items[k].far.shape;
        for (uint32_t i = 0; i < shape->index_count; i++) {
            const terrane_far_vertex *at = &shape->vertices[shape->indices[i]];
            hash = hash_at(hash_at(hash_at(hash, at->x, at->y), at->z, (int32_t)k), 0,
                           at->colour.red << 16 | at->colour.green << 8 | at->colour.blue);
        }
    }
    return hash;
}
