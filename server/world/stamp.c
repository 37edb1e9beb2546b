#include "stamp.h"

#include <stdio.h>

int64_t stamp_ground_of(const content *base) {
    return (uint32_t)lineage_ground_hash(base);
}

stamp stamp_of_content(const content *base, int64_t migration) {
    stamp mark = {.generator = GENERATOR_VERSION,
                  .ground = stamp_ground_of(base),
                  .migration = migration,
                  .migration_known = migration};
    snprintf(mark.name, sizeof mark.name, "%s", content_get_settings(base)->name);
    lineage_scatter_layouts(base, &mark.layouts);
    return mark;
}

void stamp_free(stamp *mark) {
    array_free(&mark->layouts);
}

void stamp_pack(const stamp *mark, buffer *out) {
    pack_map(out, 6 + (mark->migrated_ms != 0));
    pack_text(out, "name");
    pack_text(out, mark->name);
    pack_text(out, "generator");
    pack_integer(out, mark->generator);
    pack_text(out, "ground");
    pack_integer(out, mark->ground);
    pack_text(out, "migration");
    pack_integer(out, mark->migration);
    pack_text(out, "migration_known");
    pack_integer(out, mark->migration_known);
    if (mark->migrated_ms != 0) {
        pack_text(out, "migrated_ms");
        pack_integer(out, mark->migrated_ms);
    }
    pack_text(out, "scatter");
    pack_array(out, mark->layouts.count);
    for (size_t i = 0; i < mark->layouts.count; i++) {
        pack_array(out, 3);
        pack_integer(out, mark->layouts.items[i].first_slot);
        pack_integer(out, mark->layouts.items[i].slot_count);
        pack_integer(out, mark->layouts.items[i].layout);
    }
}

static bool read_number(terrane_value value, int64_t max, int64_t *number_out) {
    *number_out = value.as.integer;
    return value.type == TERRANE_INTEGER && 0 <= *number_out && *number_out <= max;
}

static bool read_layouts(terrane_value rules, scatter_layout_list *out) {
    for (uint32_t i = 0; rules.type == TERRANE_LIST && i < rules.count; i++) {
        const terrane_value rule = rules.as.items[i];
        int64_t first, count, layout;
        if (rule.type != TERRANE_LIST || rule.count != 3 || !read_number(rule.as.items[0], ID_SLOTS, &first) ||
            !read_number(rule.as.items[1], ID_SLOTS, &count) || !read_number(rule.as.items[2], UINT32_MAX, &layout)) {
            return false;
        }
        array_push(out, (scatter_layout){(uint32_t)first, (uint32_t)count, (uint32_t)layout});
    }
    return rules.type == TERRANE_LIST;
}

bool stamp_from_value(terrane_value value, stamp *mark_out) {
    *mark_out = (stamp){0};
    const terrane_value name = terrane_value_get(value, "name");
    if (name.type != TERRANE_TEXT || name.count > STAMP_MAX_NAME_BYTES) {
        return false;
    }
    snprintf(mark_out->name, sizeof mark_out->name, "%s", name.as.text);
    const terrane_value migrated = terrane_value_get(value, "migrated_ms");
    return (migrated.type == TERRANE_NIL || read_number(migrated, INT64_MAX, &mark_out->migrated_ms)) &&
           read_number(terrane_value_get(value, "generator"), INT32_MAX, &mark_out->generator) &&
           read_number(terrane_value_get(value, "ground"), UINT32_MAX, &mark_out->ground) &&
           read_number(terrane_value_get(value, "migration"), INT64_MAX, &mark_out->migration) &&
           read_number(terrane_value_get(value, "migration_known"), INT64_MAX, &mark_out->migration_known) &&
           read_layouts(terrane_value_get(value, "scatter"), &mark_out->layouts);
}

bool stamp_unpack(const msgpack_object *root, stamp *mark_out) {
    *mark_out = (stamp){0};
    terrane_value value = terrane_nil();
    const bool sound = unpack_value(root, &value) && stamp_from_value(value, mark_out);
    terrane_value_free(&value);
    return sound;
}

uint32_t stamp_layout_of(const stamp *mark, terrane_id id) {
    for (size_t i = 0; id_source_of(id) == ID_GENERATED && i < mark->layouts.count; i++) {
        const scatter_layout *rule = &mark->layouts.items[i];
        if (rule->first_slot <= id_slot(id) && id_slot(id) < rule->first_slot + rule->slot_count) {
            return rule->layout;
        }
    }
    return 0;
}
