#include "describe_record.h"

#include "describe.h"

json_t *describe_loose_record(const loose_record *record, const char *name) {
    char place[64];
    cell_key_describe(record->place.owner, place, sizeof place);
    json_t *props = json_object();
    for (size_t i = 0; i < record->props.count; i++) {
        json_object_set_new(props, record->props.items[i].name, describe_value(record->props.items[i].value));
    }
    return json_pack("{so ss ss* ss so* sb so}", "id", describe_id(record->place.id), "kind", record->kind, "name",
                     name, "place", place, "pos", record->has_position ? describe_position(record->position) : NULL,
                     "destroyed", record->is_destroyed, "props", props);
}
