/* What a patch does, or would do, for programs and for people. */
#include <inttypes.h>

#include "patch.h"

static void add_listing(json_t *out, const char *key, const char *count_key, const patch_listing *listing) {
    json_object_set(out, key, listing->rows);
    json_object_set_new(out, count_key, json_integer(listing->count));
}

void patch_describe(const patch *result, json_t *out) {
    const struct {
        const char *key;
        int64_t count;
    } counts[] = {{"diffs", result->diffs},     {"applying", result->applying}, {"moved", result->moved},
                  {"renamed", result->renamed}, {"migrated", result->migrated}, {"restored", result->restored},
                  {"damaged", result->damaged}};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        json_object_set_new(out, counts[i].key, json_integer(counts[i].count));
    }
    json_object_set(out, "migrations", result->migrations);
    add_listing(out, "orphans", "orphan_count", &result->orphaned);
    add_listing(out, "buried", "buried_count", &result->buried);
    add_listing(out, "floating", "floating_count", &result->floating);
}

static const char *text_in(const json_t *row, const char *key) {
    return json_string_value(json_object_get(row, key));
}

static problem describe_orphan(const json_t *row) {
    const char *name = text_in(row, "name");
    problem line;
    problem_set(&line, "%s%s%sin %s", name ? "'" : "", name ? name : "", name ? "' " : "", text_in(row, "place"));
    return line;
}

static problem describe_footing(const json_t *row) {
    const json_t *position = json_object_get(row, "pos");
    problem line;
    problem_set(&line, "at %.1f %.1f %.1f, where the ground is at %.1f", json_number_value(json_array_get(position, 0)),
                json_number_value(json_array_get(position, 1)), json_number_value(json_array_get(position, 2)),
                json_number_value(json_object_get(row, "ground")));
    return line;
}

static void tell_listing(const char *label, const patch_listing *listing, problem (*describe)(const json_t *row),
                         patch_line_sink *take) {
    problem line;
    for (size_t i = 0; i < json_array_size(listing->rows); i++) {
        const json_t *row = json_array_get(listing->rows, i);
        problem_set(&line, "%s: %s %s %s", label, text_in(row, "kind"), text_in(row, "id"), describe(row).text);
        take(true, line.text);
    }
    if (listing->count > PATCH_MAX_LISTED) {
        problem_set(&line, "%s: %" PRId64 " more", label, listing->count - PATCH_MAX_LISTED);
        take(true, line.text);
    }
}

void patch_tell(const patch *result, patch_line_sink *take) {
    problem line;
    for (size_t i = 0; i < json_array_size(result->migrations); i++) {
        problem_set(&line, "migration: %s", json_string_value(json_array_get(result->migrations, i)));
        take(false, line.text);
    }
    tell_listing("orphan", &result->orphaned, describe_orphan, take);
    tell_listing("buried", &result->buried, describe_footing, take);
    tell_listing("floating", &result->floating, describe_footing, take);
    if (result->damaged > 0) {
        problem_set(&line, "damaged: %" PRId64 " records are left as they are; 'verify' lists them", result->damaged);
        take(true, line.text);
    }
    problem_set(&line,
                "%" PRId64 " of %" PRId64 " diffs still apply: %" PRId64 " orphaned, %" PRId64 " restored, %" PRId64
                " moved, %" PRId64 " renamed, %" PRId64 " migrated, %" PRId64 " buried, %" PRId64 " floating",
                result->applying, result->diffs, result->orphaned.count, result->restored, result->moved,
                result->renamed, result->migrated, result->buried.count, result->floating.count);
    take(false, line.text);
}
