#include "glb.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "support/memory.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "glTF is little-endian, and arrays are written as they are");

enum { GL_UNSIGNED_SHORT = 5123, GL_UNSIGNED_INT = 5125, GL_FLOAT = 5126 };
enum { GL_ARRAY_BUFFER = 34962, GL_ELEMENT_ARRAY_BUFFER = 34963 };
enum { GLB_MAGIC = 0x46546c67, GLB_VERSION = 2, GLB_JSON_CHUNK = 0x4e4f534a, GLB_BINARY_CHUNK = 0x004e4942 };

glb glb_start(void) {
    glb scene = {
        .nodes = json_array(), .meshes = json_array(), .accessors = json_array(), .buffer_views = json_array()};
    for (size_t i = 0; i < COUNT_OF(scene.linear); i++) {
        const double srgb = (double)i / UINT8_MAX;
        const double linear = srgb <= 0.04045 ? srgb / 12.92 : pow((srgb + 0.055) / 1.055, 2.4);
        scene.linear[i] = (uint16_t)lround(linear * UINT16_MAX);
    }
    return scene;
}

void glb_free(glb *scene) {
    json_decref(scene->nodes);
    json_decref(scene->meshes);
    json_decref(scene->accessors);
    json_decref(scene->buffer_views);
    buffer_free(&scene->binary);
}

/* Takes `item`, and returns its index. */
static json_int_t append(json_t *array, json_t *item) {
    json_array_append_new(array, item);
    return (json_int_t)json_array_size(array) - 1;
}

/* Takes `accessor`. Every item's size is a multiple of 4, which keeps the views aligned. */
static json_int_t add_accessor(glb *scene, json_t *accessor, const void *items, size_t count, size_t item_size,
                               int target) {
    const size_t size = count * item_size;
    json_t *view = json_pack("{s:i, s:I, s:I, s:i}", "buffer", 0, "byteOffset", (json_int_t)scene->binary.size,
                             "byteLength", (json_int_t)size, "target", target);
    buffer_append(&scene->binary, items, size);
    json_object_set_new(accessor, "bufferView", json_integer(append(scene->buffer_views, view)));
    json_object_set_new(accessor, "count", json_integer((json_int_t)count));
    return append(scene->accessors, accessor);
}

static json_t *accessor_of(const char *type, int component_type) {
    return json_pack("{s:s, s:i}", "type", type, "componentType", component_type);
}

static json_t *triple(const float values[3]) {
    return json_pack("[f, f, f]", (double)values[0], (double)values[1], (double)values[2]);
}

static json_int_t add_positions(glb *scene, const terrane_mesh *mesh) {
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < 3 * (size_t)mesh->vertex_count; i++) {
        low[i % 3] = fminf(low[i % 3], mesh->positions[i]);
        high[i % 3] = fmaxf(high[i % 3], mesh->positions[i]);
    }
    json_t *accessor = accessor_of("VEC3", GL_FLOAT);
    json_object_set_new(accessor, "min", triple(low));
    json_object_set_new(accessor, "max", triple(high));
    return add_accessor(scene, accessor, mesh->positions, mesh->vertex_count, 3 * sizeof(float), GL_ARRAY_BUFFER);
}

static json_int_t add_colours(glb *scene, const terrane_mesh *mesh) {
    uint16_t(*colours)[4] = memory_resize(NULL, mesh->vertex_count, sizeof *colours);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        colours[i][0] = scene->linear[mesh->colours[i].red];
        colours[i][1] = scene->linear[mesh->colours[i].green];
        colours[i][2] = scene->linear[mesh->colours[i].blue];
        colours[i][3] = UINT16_MAX;
    }
    json_t *accessor = accessor_of("VEC4", GL_UNSIGNED_SHORT);
    json_object_set_new(accessor, "normalized", json_true());
    const json_int_t index =
        add_accessor(scene, accessor, colours, mesh->vertex_count, sizeof *colours, GL_ARRAY_BUFFER);
    free(colours);
    return index;
}

static json_t *add_primitive(glb *scene, const glb_primitive *primitive) {
    const terrane_mesh *mesh = &primitive->mesh;
    const json_int_t positions = add_positions(scene, mesh);
    const json_int_t normals = add_accessor(scene, accessor_of("VEC3", GL_FLOAT), mesh->normals, mesh->vertex_count,
                                            3 * sizeof(float), GL_ARRAY_BUFFER);
    const json_int_t colours = add_colours(scene, mesh);
    const json_int_t indices = add_accessor(scene, accessor_of("SCALAR", GL_UNSIGNED_INT), mesh->indices,
                                            mesh->index_count, sizeof(uint32_t), GL_ELEMENT_ARRAY_BUFFER);
    return json_pack("{s:{s:I, s:I, s:I}, s:I, s:i}", "attributes", "POSITION", positions, "NORMAL", normals, "COLOR_0",
                     colours, "indices", indices, "material", (int)primitive->material);
}

size_t glb_add_node(glb *scene, const char *name, const float translation_m[3], const glb_primitive *primitives,
                    size_t count) {
    json_t *added = json_array();
    size_t triangles = 0;
    for (size_t i = 0; i < count; i++) {
        if (primitives[i].mesh.index_count > 0) {
            append(added, add_primitive(scene, &primitives[i]));
            triangles += primitives[i].mesh.index_count / 3;
        }
    }
    if (triangles > 0) {
        const json_int_t mesh = append(scene->meshes, json_pack("{s:s, s:O}", "name", name, "primitives", added));
        append(scene->nodes,
               json_pack("{s:s, s:I, s:o}", "name", name, "mesh", mesh, "translation", triple(translation_m)));
    }
    json_decref(added);
    return triangles;
}

static json_t *material(const char *name, double roughness) {
    return json_pack("{s:s, s:{s:f, s:f}}", "name", name, "pbrMetallicRoughness", "metallicFactor", 0.0,
                     "roughnessFactor", roughness);
}

/* The caller frees it. */
static char *describe(const glb *scene) {
    json_t *roots = json_array();
    for (size_t i = 0; i < json_array_size(scene->nodes); i++) {
        append(roots, json_integer((json_int_t)i));
    }
    json_t *document = json_pack("{s:{s:s, s:s}, s:i, s:[{s:o}], s:[o, o], s:[{s:I}]}", "asset", "version", "2.0",
                                 "generator", "terrane-sim " TERRANE_VERSION, "scene", 0, "scenes", "nodes", roots,
                                 "materials", material("land", 1), material("water", 0.25), "buffers", "byteLength",
                                 (json_int_t)scene->binary.size);
    json_object_set(document, "nodes", scene->nodes);
    json_object_set(document, "meshes", scene->meshes);
    json_object_set(document, "accessors", scene->accessors);
    json_object_set(document, "bufferViews", scene->buffer_views);
    char *text = json_dumps(document, JSON_COMPACT);
    json_decref(document);
    return text;
}

static bool write_chunks(FILE *file, const char *text, slice binary) {
    const size_t text_size = strlen(text), padding = -text_size % 4;
    uint32_t start[] = {GLB_MAGIC, GLB_VERSION, 0, (uint32_t)(text_size + padding), GLB_JSON_CHUNK};
    const uint32_t binary_start[] = {(uint32_t)binary.size, GLB_BINARY_CHUNK};
    const size_t total = sizeof start + text_size + padding + sizeof binary_start + binary.size;
    if (total > UINT32_MAX) {
        errno = EFBIG;
        return false;
    }
    start[2] = (uint32_t)total;
    return fwrite(start, sizeof start, 1, file) == 1 && fprintf(file, "%s%*s", text, (int)padding, "") > 0 &&
           fwrite(binary_start, sizeof binary_start, 1, file) == 1 && fwrite(binary.data, binary.size, 1, file) == 1;
}

bool glb_write(const glb *scene, const char *path, failure *why) {
    if (json_array_size(scene->nodes) == 0) {
        return fail_with(why, "there is nothing to draw");
    }
    char *text = describe(scene);
    FILE *file = text ? fopen(path, "wb") : NULL;
    bool ok = file != NULL && write_chunks(file, text, buffer_slice(&scene->binary));
    ok = (file == NULL || fclose(file) == 0) && ok;
    if (!ok) {
        fail_with(why, "cannot write %s: %s", path, strerror(errno));
    }
    free(text);
    return ok;
}
