#include "wire/far_codec.h"

#include <assert.h>

#include "private/far.h"
#include "support/memory.h"
#include "wire/series.h"
#include "wire/varint.h"

#define COVER_SAMPLES (TERRANE_COVER_SIDE * TERRANE_COVER_SIDE)
#define COLOUR_MAX 0xffffffu

/* Shapes */

enum { VERTEX_X, VERTEX_Y, VERTEX_Z, VERTEX_COLOUR, VERTEX_FIELDS };

static uint32_t vertex_field(terrane_far_vertex vertex, int field) {
    const int32_t axes[] = {[VERTEX_X] = vertex.x, [VERTEX_Y] = vertex.y, [VERTEX_Z] = vertex.z};
    const uint8_t colour[] = {vertex.colour.red, vertex.colour.green, vertex.colour.blue};
    return field == VERTEX_COLOUR ? (uint32_t)bytes_read_big(colour, sizeof colour)
                                  : varint_zigzag((uint32_t)axes[field]);
}

void far_encode_shape(buffer *out, const terrane_far_shape *shape) {
    assert(shape->vertex_count <= TERRANE_MAX_FAR_VERTICES && shape->index_count <= 3 * TERRANE_MAX_FAR_TRIANGLES);
    if (shape->index_count == 0) {
        return;
    }
    series_write_number(out, (uint32_t)shape->level);
    series_write_number(out, shape->vertex_count);
    series_write_number(out, shape->index_count / 3);
    uint32_t numbers[TERRANE_MAX_FAR_VERTICES + 3 * TERRANE_MAX_FAR_TRIANGLES];
    for (int field = 0; field < VERTEX_FIELDS; field++) {
        for (uint32_t i = 0; i < shape->vertex_count; i++) {
            numbers[i] = vertex_field(shape->vertices[i], field);
        }
        series_write(out, numbers, shape->vertex_count);
    }
    for (uint32_t i = 0; i < shape->index_count; i++) {
        numbers[i] = shape->indices[i];
    }
    series_write(out, numbers, shape->index_count);
}

static terrane_far_vertex *read_vertices(series_reader *in, uint32_t count) {
    uint32_t *fields[VERTEX_FIELDS];
    for (int field = 0; field < VERTEX_FIELDS; field++) {
        fields[field] = series_read(in, count, field == VERTEX_COLOUR ? COLOUR_MAX : UINT16_MAX);
    }
    terrane_far_vertex *vertices = memory_zeroed(count, sizeof *vertices);
    for (uint32_t i = 0; i < count; i++) {
        uint8_t colour[3];
        bytes_write_big(colour, fields[VERTEX_COLOUR][i], sizeof colour);
        vertices[i] = (terrane_far_vertex){(int16_t)varint_unzigzag(fields[VERTEX_X][i]),
                                           (int16_t)varint_unzigzag(fields[VERTEX_Y][i]),
                                           (int16_t)varint_unzigzag(fields[VERTEX_Z][i]),
                                           {colour[0], colour[1], colour[2]}};
    }
    for (int field = 0; field < VERTEX_FIELDS; field++) {
        free(fields[field]);
    }
    return vertices;
}

static uint16_t *read_indices(series_reader *in, uint32_t count, uint32_t vertex_count) {
    uint32_t *numbers = series_read(in, count, vertex_count - 1);
    uint16_t *indices = memory_zeroed(count, sizeof *indices);
    for (uint32_t i = 0; i < count; i++) {
        indices[i] = (uint16_t)numbers[i];
    }
    free(numbers);
    return indices;
}

bool far_decode_shape(slice bytes, terrane_far_shape *shape_out) {
    terrane_far_shape shape = {0};
    series_reader in = {bytes, true};
    if (bytes.size > 0) {
        shape.level = (int32_t)series_read_number(&in, TERRANE_LEVELS - 1);
        shape.vertex_count = series_read_number(&in, TERRANE_MAX_FAR_VERTICES);
        shape.index_count = 3 * series_read_number(&in, TERRANE_MAX_FAR_TRIANGLES);
        series_check(&in, shape.vertex_count > 0 && shape.index_count > 0);
        shape.vertices = read_vertices(&in, shape.vertex_count);
        shape.indices = read_indices(&in, shape.index_count, shape.vertex_count);
    }
    if (!series_finished(&in)) {
        far_shape_free(&shape);
        return false;
    }
    *shape_out = shape;
    return true;
}

void far_shape_free(terrane_far_shape *shape) {
    free((void *)shape->vertices);
    free((void *)shape->indices);
    *shape = (terrane_far_shape){0};
}

/* Lists. The grounded objects and the others are two groups, each in its own steps. */

enum { FIELD_PLACE, FIELD_KIND, FIELD_YAW, FIELD_SCALE, FIELD_HEIGHT, FIELDS };

typedef struct {
    bool grounded;
    int field_count;
    uint32_t place_step, yaw_step, scale_step;
} group;

static const group groups[] = {
    {true, FIELD_HEIGHT, TERRANE_GROUNDED_PLACE_STEP, TERRANE_GROUNDED_YAW_STEP, TERRANE_GROUNDED_SCALE_STEP},
    {false, FIELDS, 1, 1, 1},
};

static uint32_t place_of(const group *of, terrane_far_object object) {
    return object.z / of->place_step * (TERRANE_FAR_TILE_STEPS / of->place_step) + object.x / of->place_step;
}

static uint32_t object_field(const group *of, terrane_far_object object, terrane_far_object previous, int field) {
    switch (field) {
    case FIELD_PLACE:
        return place_of(of, object) - place_of(of, previous);
    case FIELD_KIND:
        return object.kind;
    case FIELD_YAW:
        return object.yaw / of->yaw_step;
    case FIELD_SCALE:
        return object.scale / of->scale_step;
    default:
        return varint_zigzag((uint32_t)object.height - (uint32_t)previous.height);
    }
}

static void write_group(buffer *out, const group *of, const terrane_far_list *list, size_t first, size_t count) {
    uint32_t *numbers = memory_zeroed(count, sizeof *numbers);
    for (int field = 0; field < of->field_count; field++) {
        terrane_far_object previous = {0};
        for (size_t i = 0; i < count; i++) {
            numbers[i] = object_field(of, list->items[first + i], previous, field);
            previous = list->items[first + i];
        }
        series_write(out, numbers, count);
    }
    free(numbers);
}

static bool is_sorted(const terrane_far_list *list) {
    for (size_t i = 1; i < list->count; i++) {
        if (far_object_compare(&list->items[i - 1], &list->items[i]) > 0) {
            return false;
        }
    }
    return true;
}

void far_encode_list(buffer *out, const terrane_far_list *list) {
    assert(list->count <= TERRANE_MAX_FAR_OBJECTS && is_sorted(list));
    size_t grounded = 0;
    while (grounded < list->count && list->items[grounded].grounded) {
        grounded++;
    }
    series_write_number(out, (uint32_t)grounded);
    series_write_number(out, (uint32_t)(list->count - grounded));
    write_group(out, &groups[0], list, 0, grounded);
    write_group(out, &groups[1], list, grounded, list->count - grounded);
}

static void read_group(series_reader *in, const group *of, uint32_t kind_count, terrane_far_object *objects,
                       size_t count) {
    const uint32_t limits[FIELDS] = {UINT32_MAX, UINT16_MAX, UINT16_MAX / of->yaw_step, UINT16_MAX / of->scale_step,
                                     UINT32_MAX};
    uint32_t *fields[FIELDS];
    for (int field = 0; field < FIELDS; field++) {
        fields[field] = series_read(in, field < of->field_count ? count : 0, limits[field]);
    }
    const uint64_t side = TERRANE_FAR_TILE_STEPS / of->place_step;
    uint64_t place = 0;
    uint32_t height = 0;
    for (size_t i = 0; i < count; i++) {
        place += fields[FIELD_PLACE][i];
        height += of->grounded ? 0 : varint_unzigzag(fields[FIELD_HEIGHT][i]);
        series_check(in, place < side * side && fields[FIELD_KIND][i] < kind_count);
        objects[i] = (terrane_far_object){.kind = (uint16_t)fields[FIELD_KIND][i],
                                          .x = (uint16_t)(place % side * of->place_step),
                                          .z = (uint16_t)(place / side * of->place_step),
                                          .yaw = (uint16_t)(fields[FIELD_YAW][i] * of->yaw_step),
                                          .scale = (uint16_t)(fields[FIELD_SCALE][i] * of->scale_step),
                                          .grounded = of->grounded,
                                          .height = (int32_t)height};
    }
    for (int field = 0; field < FIELDS; field++) {
        free(fields[field]);
    }
}

static terrane_far_list read_list(series_reader *in, uint32_t kind_count) {
    const uint32_t grounded = series_read_number(in, TERRANE_MAX_FAR_OBJECTS);
    const uint32_t others = series_read_number(in, TERRANE_MAX_FAR_OBJECTS - grounded);
    const terrane_far_list list = {memory_zeroed(grounded + others, sizeof *list.items), grounded + others};
    read_group(in, &groups[0], kind_count, list.items, grounded);
    read_group(in, &groups[1], kind_count, list.items + grounded, others);
    series_check(in, is_sorted(&list));
    return list;
}

bool far_decode_list(slice bytes, uint32_t kind_count, terrane_far_list *list_out) {
    series_reader in = {bytes, true};
    terrane_far_list list = read_list(&in, kind_count);
    if (!series_finished(&in)) {
        terrane_far_list_free(&list);
        return false;
    }
    *list_out = list;
    return true;
}

/* Rising indices travel as their count, and how many are skipped before each. */
static void write_rising_indices(buffer *out, const uint32_t *indices, size_t count) {
    uint32_t *skips = memory_zeroed(count, sizeof *skips);
    for (size_t i = 0; i < count; i++) {
        skips[i] = i > 0 ? indices[i] - indices[i - 1] - 1 : indices[i];
    }
    series_write_number(out, (uint32_t)count);
    series_write(out, skips, count);
    free(skips);
}

static uint32_t *read_rising_indices(series_reader *in, uint32_t end, size_t *count_out) {
    *count_out = series_read_number(in, end);
    uint32_t *indices = series_read(in, *count_out, end);
    for (size_t i = 0; i < *count_out; i++) {
        indices[i] += i > 0 ? indices[i - 1] + 1 : 0;
        series_check(in, indices[i] < end);
    }
    return indices;
}

/* Which of two lists holds the next object of their merge: below 0 for `a`, above for `b`, and 0 for both. */
static int compare_heads(const terrane_far_list *a, size_t in_a, const terrane_far_list *b, size_t in_b) {
    if (in_a == a->count || in_b == b->count) {
        return in_a == a->count ? 1 : -1;
    }
    return far_object_compare(&a->items[in_a], &b->items[in_b]);
}

void far_encode_list_update(buffer *out, const terrane_far_list *from, const terrane_far_list *to) {
    uint32_t *removed = memory_zeroed(from->count, sizeof *removed);
    size_t removed_count = 0;
    terrane_far_list added = {.items = memory_zeroed(to->count, sizeof *added.items)};
    for (size_t in_from = 0, in_to = 0; in_from < from->count || in_to < to->count;) {
        const int order = compare_heads(from, in_from, to, in_to);
        if (order < 0) {
            removed[removed_count++] = (uint32_t)in_from;
        } else if (order > 0) {
            added.items[added.count++] = to->items[in_to];
        }
        in_from += order <= 0;
        in_to += order >= 0;
    }
    write_rising_indices(out, removed, removed_count);
    far_encode_list(out, &added);
    terrane_far_list_free(&added);
    free(removed);
}

static terrane_far_list merge(const terrane_far_list *list, const uint32_t *removed, size_t removed_count,
                              const terrane_far_list *added) {
    terrane_far_list merged = {.items = memory_zeroed(list->count - removed_count + added->count, sizeof *list->items)};
    for (size_t in_list = 0, in_removed = 0, in_added = 0; in_list < list->count || in_added < added->count;) {
        if (compare_heads(list, in_list, added, in_added) > 0) {
            merged.items[merged.count++] = added->items[in_added++];
        } else if (in_removed < removed_count && removed[in_removed] == in_list) {
            in_removed++;
            in_list++;
        } else {
            merged.items[merged.count++] = list->items[in_list++];
        }
    }
    return merged;
}

bool far_apply_list_update(slice bytes, uint32_t kind_count, terrane_far_list *list) {
    series_reader in = {bytes, true};
    size_t removed_count = 0;
    uint32_t *removed = read_rising_indices(&in, (uint32_t)list->count, &removed_count);
    terrane_far_list added = read_list(&in, kind_count);
    series_check(&in, list->count - removed_count + added.count <= TERRANE_MAX_FAR_OBJECTS);
    if (series_finished(&in)) {
        const terrane_far_list merged = merge(list, removed, removed_count, &added);
        terrane_far_list_free(list);
        *list = merged;
    }
    terrane_far_list_free(&added);
    free(removed);
    return series_finished(&in);
}

/* Cover */

void far_encode_cover(buffer *out, const terrane_cover *cover) {
    uint32_t types[COVER_SAMPLES];
    for (size_t i = 0; i < COVER_SAMPLES; i++) {
        types[i] = cover->samples[i];
    }
    series_write(out, types, COVER_SAMPLES);
}

bool far_decode_cover(slice bytes, terrane_cover *cover_out) {
    series_reader in = {bytes, true};
    uint32_t *types = series_read(&in, COVER_SAMPLES, TERRANE_COVER_TYPES - 1);
    for (size_t i = 0; series_finished(&in) && i < COVER_SAMPLES; i++) {
        cover_out->samples[i] = (uint8_t)types[i];
    }
    free(types);
    return series_finished(&in);
}

void far_encode_cover_update(buffer *out, const terrane_cover *from, const terrane_cover *to) {
    uint32_t changed[COVER_SAMPLES] = {0}, types[COVER_SAMPLES] = {0};
    size_t count = 0;
    for (uint32_t i = 0; i < COVER_SAMPLES; i++) {
        if (from->samples[i] != to->samples[i]) {
            changed[count] = i;
            types[count++] = to->samples[i];
        }
    }
    write_rising_indices(out, changed, count);
    series_write(out, types, count);
}

bool far_apply_cover_update(slice bytes, terrane_cover *cover) {
    series_reader in = {bytes, true};
    size_t count = 0;
    uint32_t *changed = read_rising_indices(&in, COVER_SAMPLES, &count);
    uint32_t *types = series_read(&in, count, TERRANE_COVER_TYPES - 1);
    for (size_t i = 0; series_finished(&in) && i < count; i++) {
        cover->samples[changed[i]] = (uint8_t)types[i];
    }
    free(types);
    free(changed);
    return series_finished(&in);
}
