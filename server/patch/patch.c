/* Whether the data is this world's, whether it needs a patch, and the meta records that say it has had one. */
#include <inttypes.h>
#include <string.h>

#include "batch.h"
#include "json_line.h"
#include "planner.h"
#include "support/integer.h"

#define VERSION_KEY "version" /* An export leaves it out, so that the first start after an import is a patch. */

void planner_list(patch_listing *listing, json_t *row) {
    if (listing->count++ < PATCH_MAX_LISTED) {
        json_array_append(listing->rows, row);
    }
    json_decref(row);
}

typedef enum { META_ABSENT, META_DAMAGED, META_READ } meta_state;

static meta_state read_meta(planner *plan, const char *key, msgpack_object *root_out) {
    disk_record stored;
    if (!disk_find(plan->view, DISK_META, slice_of_text(key), &stored)) {
        return META_ABSENT;
    }
    return unpack(&plan->reader, stored.value, root_out) ? META_READ : META_DAMAGED;
}

/* Takes the value. */
static void put_meta(planner *plan, const char *key, buffer *value) {
    batch_put(&plan->book.batch, DISK_META, slice_of_text(key), buffer_slice(value));
    buffer_free(value);
}

static bool refuse_meta(const planner *plan, const char *key) {
    return problem_set(plan->why, "its '%s' record is damaged", key);
}

/* Data without one has had no migration, and is taken for this world's. */
static bool read_stamp(planner *plan) {
    msgpack_object root;
    const meta_state state = read_meta(plan, STAMP_KEY, &root);
    const bool sound = state == META_READ && stamp_unpack(&root, &plan->before);
    if (state == META_ABSENT || (sound && plan->header.is_wiped)) {
        const int64_t last_run = plan->before.migration;
        stamp_free(&plan->before);
        plan->before = stamp_of_content(plan->def->base, last_run);
    }
    return sound || state == META_ABSENT || refuse_meta(plan, STAMP_KEY);
}

static bool is_same_world(const planner *plan, problem *why) {
    const stamp *before = &plan->before, *after = &plan->after;
    const int64_t seed = (int64_t)content_get_settings(plan->def->base)->seed;
    problem difference;
    if (strcmp(before->name, after->name) != 0) {
        problem_set(&difference, "it belongs to the world '%s', and this is '%s'", before->name, after->name);
    } else if (!plan->header.is_wiped && plan->header.seed != seed) {
        problem_set(&difference, "it was made with seed %" PRId64 " and this world has seed %" PRId64,
                    plan->header.seed, seed);
    } else if (before->generator != after->generator) {
        problem_set(&difference, "it was made with generator version %" PRId64 ", and this server has %" PRId64,
                    before->generator, after->generator);
    } else if (before->migration_known > after->migration_known) {
        problem_set(&difference, "it has had migration %" PRId64 ", which this world lacks", before->migration_known);
    } else {
        return true;
    }
    return problem_set(why, "%s; if that is meant, start once with --" PATCH_ACCEPT_FLAG, difference.text);
}

static bool has_version(planner *plan) {
    msgpack_object root;
    const int64_t version = (int64_t)content_get_settings(plan->def->base)->version;
    return read_meta(plan, VERSION_KEY, &root) == META_READ && unpack_integer(&root, version, version, &(int64_t){0});
}

static void put_stamp(planner *plan) {
    buffer value = {0};
    stamp_pack(&plan->after, &value);
    put_meta(plan, STAMP_KEY, &value);
    pack_integer(&value, (int64_t)content_get_settings(plan->def->base)->version);
    put_meta(plan, VERSION_KEY, &value);
}

static void put_header(planner *plan) {
    buffer value = {0};
    plan->header.seed = (int64_t)content_get_settings(plan->def->base)->seed;
    plan->header.is_wiped = false;
    plan->header.counts = plan->book.counts;
    world_header_pack(&plan->header, &value);
    put_meta(plan, "world", &value);
    names_pack(&plan->names, &value);
    put_meta(plan, "names", &value);
}

static void list_migrations(planner *plan) {
    size_t count;
    const migration *all = migrations_list(plan->def->steps, &count);
    for (size_t i = 0; i < count; i++) {
        if (all[i].number > plan->before.migration) {
            json_array_append_new(plan->result->migrations, json_line_text(all[i].path));
        }
    }
}

static bool scan(planner *plan) {
    msgpack_object root;
    if (read_meta(plan, "names", &root) != META_READ || !names_unpack(&plan->names, &root)) {
        return refuse_meta(plan, "names");
    }
    const content *old = plan->def->old_base;
    if (old != NULL && stamp_ground_of(old) != plan->before.ground) {
        return problem_set(plan->why, "it was last served with other ground than that of --" PATCH_OLD_WORLD_FLAG);
    }
    names_add_content(&plan->names, plan->def->base);
    plan->former = plan->def->data_folder != NULL ? former_names_open(plan->def->data_folder) : NULL;
    plan->ground_has_changed = plan->before.ground != plan->after.ground;
    plan->book.counts = plan->header.counts;
    plan->result->diffs = plan->result->applying = plan->header.counts.diffs;
    list_migrations(plan);
    if (!refile_all(plan) || !rewrite_values(plan)) {
        return false;
    }
    const bool has_migrated = plan->after.migration > plan->before.migration;
    plan->after.migrated_ms = has_migrated ? plan->header.wall_us / 1000 : plan->before.migrated_ms;
    plan->after.migration = integer_max(plan->before.migration, plan->after.migration);
    put_stamp(plan);
    put_header(plan);
    plan->result->has_scanned = true;
    return true;
}

static bool plan_all(planner *plan) {
    msgpack_object root;
    const meta_state state = read_meta(plan, "world", &root);
    if (state == META_ABSENT) { /* New data has no need of the migrations so far. */
        put_stamp(plan);
        return true;
    }
    if (state == META_DAMAGED) {
        return refuse_meta(plan, "world");
    }
    if (!world_header_unpack(&root, &plan->header, plan->why) || !read_stamp(plan)) {
        return false;
    }
    const patch_def *def = plan->def;
    problem difference;
    const bool is_same = is_same_world(plan, &difference);
    const bool fits = is_same && has_version(plan) && plan->before.migration_known == plan->after.migration_known;
    const bool may_patch = is_same || def->accepts_other_world;
    if ((def->is_dry_run || (may_patch && !fits)) && !scan(plan)) {
        return false;
    }
    return may_patch || problem_set(plan->why, "%s", difference.text);
}

static void take_batch(void *context, buffer *batch) {
    patch *result = context;
    result->batch = *batch;
    *batch = (buffer){0};
}

bool patch_plan(const patch_def *def, const disk_view *view, patch *result_out, problem *why) {
    *result_out = (patch){.orphaned.rows = json_array(),
                          .buried.rows = json_array(),
                          .floating.rows = json_array(),
                          .migrations = json_array()};
    problem cause;
    planner plan = {.def = def,
                    .view = view,
                    .result = result_out,
                    .why = &cause,
                    .after = stamp_of_content(def->base, migrations_last_number(def->steps)),
                    .book.storage = {.context = result_out, .commit = take_batch}};
    const bool sound = plan_all(&plan);
    if (sound) {
        ledger_commit(&plan.book);
    }
    ledger_free(&plan.book);
    id_map_free_with_values(&plan.written);
    array_free(&plan.standing);
    unpacker_free(&plan.reader);
    unpacker_free(&plan.other_reader);
    former_names_close(plan.former);
    stamp_free(&plan.before);
    stamp_free(&plan.after);
    names_free(&plan.names);
    return sound || problem_set(why, "the data folder cannot be used: %s", cause.text);
}

void patch_free(patch *result) {
    buffer_free(&result->batch);
    json_decref(result->orphaned.rows);
    json_decref(result->buried.rows);
    json_decref(result->floating.rows);
    json_decref(result->migrations);
}
