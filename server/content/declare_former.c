/* `was`: the names that a kind or a prop had in earlier versions of the world. */
#include "declare.h"
#include "lineage.h"

#define MAX_FORMER_NAMES 16

terrane_value declare_former_names(content *base, field was) {
    terrane_value names[MAX_FORMER_NAMES];
    const bool is_one = was.value.type == TERRANE_TEXT;
    const uint32_t given = is_one ? 1 : field_list(was, 0, MAX_FORMER_NAMES);
    uint32_t count = 0;
    for (uint32_t i = 0; i < given && i < MAX_FORMER_NAMES; i++) {
        const field entry = is_one ? was : field_entry(&was, i);
        const char *name = field_text(entry, NULL);
        if (name && declare_check_name(entry, name)) {
            names[count++] = entry.value;
        }
    }
    return pool_value(&base->memory, terrane_list(names, count));
}

static void blame_taken(field was, const char *name, const char *by) {
    field_blame(was, "'%s' also stands for '%s', so what is stored under it would have two owners", name, by);
}

void declare_check_former_props(field table, const kind *owner) {
    for (const prop *declared = owner->props; declared < owner->props + owner->prop_count; declared++) {
        const field entry = field_entry(&table, declared->index);
        for (uint32_t i = 0; i < declared->former_names.count; i++) {
            const char *name = declared->former_names.as.items[i].as.text;
            const prop *other = lineage_find_prop(owner, name);
            if (other != declared) {
                blame_taken(field_get(&entry, "was"), name, other->name);
            }
        }
    }
}

void declare_check_former_kind(content *base, field table) {
    const kind *declared = content_find_kind(base, table.call->name, NULL);
    for (uint32_t i = 0; declared && i < declared->former_names.count; i++) {
        const char *name = declared->former_names.as.items[i].as.text;
        const kind *other = lineage_find_kind(base, name);
        if (other != declared) {
            blame_taken(field_get(&table, "was"), name, other->name);
        } else if (declared == base->player) {
            field_blame(field_get(&table, "was"), "is not for players; remove it");
        }
    }
}
