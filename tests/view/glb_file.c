#include "glb_file.h"

#include <stdio.h>
#include <string.h>

#define JSON_START 20
#define CHUNK_HEADER_BYTES 8

static uint32_t word_at(const buffer *bytes, size_t offset) {
    uint32_t word;
    assert_true(offset + sizeof word <= bytes->size);
    memcpy(&word, bytes->data + offset, sizeof word);
    return word;
}

static size_t number(const json_t *object, const char *key) {
    assert_true(json_is_integer(json_object_get(object, key)));
    return (size_t)json_integer_value(json_object_get(object, key));
}

static const json_t *item(const json_t *document, const char *array, size_t index) {
    const json_t *found = json_array_get(json_object_get(document, array), index);
    assert_non_null(found);
    return found;
}

static const void *read_accessor(const json_t *document, slice binary, size_t index, size_t component_type,
                                 size_t item_size, size_t *count_out) {
    const json_t *accessor = item(document, "accessors", index);
    const json_t *view = item(document, "bufferViews", number(accessor, "bufferView"));
    *count_out = number(accessor, "count");
    assert_true(*count_out > 0);
    assert_int_equal(number(accessor, "componentType"), component_type);
    assert_int_equal(number(view, "byteLength"), *count_out * item_size);
    assert_true(number(view, "byteOffset") + number(view, "byteLength") <= binary.size);
    return binary.data + number(view, "byteOffset");
}

static glb_part read_name(const json_t *node) {
    const char *name = json_string_value(json_object_get(node, "name"));
    glb_part part = {.is_terrain = strncmp(name, "terrain/", 8) == 0};
    assert_true(part.is_terrain || strncmp(name, "objects/", 8) == 0);
    int end = 0;
    assert_int_equal(sscanf(name + 8, "%d/%d/%d%n", &part.tile.level, &part.tile.x, &part.tile.z, &end), 3);
    assert_string_equal(name + 8 + end, "");
    for (size_t axis = 0; axis < 3; axis++) {
        part.translation_m[axis] = json_number_value(item(node, "translation", axis));
    }
    return part;
}

static glb_part read_part(const json_t *document, slice binary, const json_t *node, const json_t *primitive) {
    glb_part part = read_name(node);
    const json_t *attributes = json_object_get(primitive, "attributes");
    size_t normal_count, colour_count;
    part.positions = read_accessor(document, binary, number(attributes, "POSITION"), 5126, 12, &part.vertex_count);
    part.normals = read_accessor(document, binary, number(attributes, "NORMAL"), 5126, 12, &normal_count);
    part.colours = read_accessor(document, binary, number(attributes, "COLOR_0"), 5123, 8, &colour_count);
    part.indices = read_accessor(document, binary, number(primitive, "indices"), 5125, 4, &part.index_count);
    assert_true(normal_count == part.vertex_count && colour_count == part.vertex_count && part.index_count % 3 == 0);
    bool in_range = true;
    for (size_t i = 0; i < part.index_count; i++) {
        in_range = in_range && part.indices[i] < part.vertex_count;
    }
    assert_true(in_range);
    const json_t *material = item(document, "materials", number(primitive, "material"));
    part.is_water = strcmp(json_string_value(json_object_get(material, "name")), "water") == 0;
    return part;
}

static buffer read_whole(const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    fseek(file, 0, SEEK_END);
    const size_t size = (size_t)ftell(file);
    rewind(file);
    buffer bytes = {0};
    assert_int_equal(fread(buffer_extend(&bytes, size), 1, size, file), size);
    fclose(file);
    return bytes;
}

glb_file glb_file_read(const char *path) {
    glb_file file = {.bytes = read_whole(path)};
    assert_int_equal(word_at(&file.bytes, 8), file.bytes.size);
    assert_memory_equal(file.bytes.data, "glTF\2\0\0\0", 8);
    const size_t json_size = word_at(&file.bytes, 12), binary_start = JSON_START + json_size + CHUNK_HEADER_BYTES;
    const slice binary = {file.bytes.data + binary_start, word_at(&file.bytes, JSON_START + json_size)};
    assert_true(binary_start % 4 == 0 && binary_start + binary.size == file.bytes.size);
    json_t *document = json_loadb((const char *)file.bytes.data + JSON_START, json_size, 0, NULL);
    const json_t *roots = json_object_get(item(document, "scenes", number(document, "scene")), "nodes");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        const json_t *node = item(document, "nodes", (size_t)json_integer_value(json_array_get(roots, i)));
        const json_t *primitives = json_object_get(item(document, "meshes", number(node, "mesh")), "primitives");
        assert_true(json_array_size(primitives) > 0);
        for (size_t j = 0; j < json_array_size(primitives); j++) {
            array_push(&file.parts, read_part(document, binary, node, json_array_get(primitives, j)));
        }
    }
    json_decref(document);
    return file;
}

void glb_file_free(glb_file *file) {
    buffer_free(&file->bytes);
    array_free(&file->parts);
}
