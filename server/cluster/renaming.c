#include "renaming.h"

#include <string.h>

typedef bool name_changer(const name_table *names, msgpack_object *name);

static bool to_text(const name_table *names, msgpack_object *name) {
    int64_t number;
    const char *text = unpack_integer(name, 0, UINT32_MAX, &number) ? names_text(names, number) : NULL;
    if (text != NULL) {
        *name = (msgpack_object){.type = MSGPACK_OBJECT_STR, .via.str = {(uint32_t)strlen(text), text}};
    }
    return text != NULL;
}

static bool to_number(const name_table *names, msgpack_object *name) {
    for (size_t i = 0; name->type == MSGPACK_OBJECT_STR && i < names->by_number.count; i++) {
        const char *text = names->by_number.items[i];
        if (strlen(text) == name->via.str.size && memcmp(text, name->via.str.ptr, name->via.str.size) == 0) {
            *name = (msgpack_object){.type = MSGPACK_OBJECT_POSITIVE_INTEGER, .via.u64 = i};
            return true;
        }
    }
    return false;
}

static void change_keys(const name_table *names, name_changer *change, msgpack_object_map *map) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < map->size; i++) {
        if (change(names, &map->ptr[i].key)) {
            map->ptr[kept++] = map->ptr[i];
        }
    }
    map->size = kept;
}

static int append_bytes(void *out, const char *data, size_t size) {
    buffer_append(out, data, size);
    return 0;
}

static bool rewrite(const name_table *names, name_changer *change, uint32_t wanted_parts, slice record, buffer *out) {
    unpacker reader = {0};
    msgpack_object root;
    bool sound = unpack(&reader, record, &root) && root.type == MSGPACK_OBJECT_MAP;
    uint32_t kept = 0;
    for (uint32_t i = 0; sound && i < root.via.map.size; i++) {
        msgpack_object_kv *pair = &root.via.map.ptr[i];
        int64_t part = 0;
        sound =
            unpack_integer(&pair->key, 0, PART_COUNT - 1, &part) && (part != PART_KIND || change(names, &pair->val));
        if ((part == PART_PROPS || part == PART_SINCE) && pair->val.type == MSGPACK_OBJECT_MAP) {
            change_keys(names, change, &pair->val.via.map);
        }
        if (wanted_parts >> part & 1) {
            root.via.map.ptr[kept++] = *pair;
        }
    }
    if (sound) {
        root.via.map.size = kept;
        msgpack_pack_object(&(msgpack_packer){out, append_bytes}, root);
    }
    unpacker_free(&reader);
    return sound;
}

bool renaming_spell_out(const name_table *names, slice record, buffer *out) {
    return rewrite(names, to_text, UINT32_MAX, record, out);
}

bool renaming_number(const name_table *names, slice spelt, buffer *out) {
    return rewrite(names, to_number, UINT32_MAX, spelt, out);
}

bool renaming_spell_out_place(const name_table *names, slice record, buffer *out) {
    const uint32_t parts = 1U << PART_KIND | 1U << PART_POSITION | 1U << PART_ROTATION | 1U << PART_DESTROYED |
                           1U << PART_AWAY | 1U << PART_PARENT;
    return rewrite(names, to_text, parts, record, out);
}
