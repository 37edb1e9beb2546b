#include "names.h"

#include <string.h>

#define NUMBERS_PER_KIND (1 + KIND_MAX_PROPS)

bool names_unpack(name_table *names, const msgpack_object *stored) {
    for (size_t i = 0; unpack_at(stored, i) != NULL; i++) {
        char name[STORED_NAME_MAX_BYTES + 1];
        if (!unpack_text(unpack_at(stored, i), name, sizeof name)) {
            return false;
        }
        array_push(&names->by_number, memory_copy_text(name));
    }
    return stored->type == MSGPACK_OBJECT_ARRAY;
}

uint32_t names_add(name_table *names, const char *name) {
    for (size_t i = 0; i < names->by_number.count; i++) {
        if (strcmp(names->by_number.items[i], name) == 0) {
            return (uint32_t)i;
        }
    }
    array_push(&names->by_number, memory_copy_text(name));
    return (uint32_t)names->by_number.count - 1;
}

void names_add_content(name_table *names, const content *base) {
    uint32_t kind_count;
    const kind *kinds = content_kinds(base, &kind_count);
    names->numbers = memory_zeroed(kind_count, NUMBERS_PER_KIND * sizeof(uint32_t));
    for (uint32_t k = 0; k < kind_count; k++) {
        uint32_t *numbers = &names->numbers[k * NUMBERS_PER_KIND];
        numbers[0] = names_add(names, kinds[k].name);
        for (uint32_t p = 0; p < kinds[k].prop_count; p++) {
            numbers[1 + p] = names_add(names, kinds[k].props[p].name);
        }
    }
}

void names_pack(const name_table *names, buffer *out) {
    pack_array(out, names->by_number.count);
    for (size_t i = 0; i < names->by_number.count; i++) {
        pack_text(out, names->by_number.items[i]);
    }
}

void names_free(name_table *names) {
    for (size_t i = 0; i < names->by_number.count; i++) {
        free(names->by_number.items[i]);
    }
    array_free(&names->by_number);
    free(names->numbers);
}

uint32_t names_of_kind(const name_table *names, const kind *of) {
    return names->numbers[of->index * NUMBERS_PER_KIND];
}

uint32_t names_of_prop(const name_table *names, const kind *of, const prop *declared) {
    return names->numbers[of->index * NUMBERS_PER_KIND + 1 + declared->index];
}

const char *names_text(const name_table *names, int64_t number) {
    return number >= 0 && (size_t)number < names->by_number.count ? names->by_number.items[number] : NULL;
}
