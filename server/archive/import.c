#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <xxhash.h>

#include "archive.h"
#include "data_draft.h"
#include "data_file.h"
#include "database.h"
#include "line_types.h"
#include "stamp.h"
#include "text_lines.h"
#include "words.h"

#define BATCH_BYTES (4 << 20)
#define MAX_RESERVED_IDS (INT64_C(1) << 47) /* Half of the counter, so that the server can go on reserving. */

typedef struct {
    importer in;
    scope_set scopes;
    bool has_world, has_end;
    int64_t lines;
} import_run;

bool importer_claim(importer *in, uint64_t sort, slice key, problem *why) {
    const uint64_t hash = XXH64(key.data, key.size, sort);
    const int64_t *earlier = id_map_get(&in->seen, hash);
    if (earlier != NULL) {
        return problem_set(why, "line %" PRId64 " has this one already", *earlier);
    }
    id_map_put(&in->seen, hash, memory_copy(&in->line, sizeof in->line));
    return true;
}

static void put_meta(importer *in, const char *name) {
    ledger_put(&in->book, DISK_META, record_key_of_text(name), buffer_slice(&in->scratch));
    in->scratch.size = 0;
}

static bool read_stamp(importer *in, const json_t *item, problem *why) {
    terrane_value value = terrane_nil();
    stamp mark = {0};
    const bool read =
        json_to_value(item, &value, why) &&
        (stamp_from_value(value, &mark) || problem_set(why, "'" STAMP_KEY "' is not as an export has it"));
    if (read) {
        stamp_pack(&mark, &in->scratch);
        put_meta(in, STAMP_KEY);
    }
    stamp_free(&mark);
    terrane_value_free(&value);
    return read;
}

static bool read_world(import_run *run, const json_t *line, problem *why) {
    const json_int_t format = json_integer_value(json_object_get(line, "format"));
    if (format > EXPORT_FORMAT) {
        return problem_set(why, "the export has format %lld, and this program reads up to %d; use a newer Terrane",
                           format, EXPORT_FORMAT);
    }
    if (run->has_world) {
        return problem_set(why, "a second line of type 'world'");
    }
    run->has_world = true;
    world_header *header = &run->in.header;
    json_t *version, *seed, *time, *wall, *reserved, *last_event = NULL, *mark = NULL;
    annal_extent *events = &header->annals[ANNAL_EVENTS];
    header->is_wiped = (run->scopes & SCOPE_WORLD) == 0 || json_is_null(json_object_get(line, "seed"));
    const bool read =
        json_to_fields(line, why, "{so so so so so s?o s?o !}", "format", &version, "seed", &seed, "time_us", &time,
                       "wall_us", &wall, "reserved_ids", &reserved, "last_event", &last_event, STAMP_KEY, &mark) &&
        (mark == NULL || read_stamp(&run->in, mark, why)) &&
        (last_event == NULL ||
         json_to_integer(last_event, "last_event", 0, ANNAL_MAX_NUMBER / 2, &events->last, why)) &&
        json_to_integer(version, "format", 1, EXPORT_FORMAT, &(int64_t){0}, why) &&
        (header->is_wiped || json_to_integer(seed, "seed", INT64_MIN, INT64_MAX, &header->seed, why)) &&
        json_to_integer(time, "time_us", 0, WORLD_MAX_TIME_US, &header->time_us, why) &&
        json_to_integer(wall, "wall_us", 0, INT64_MAX, &header->wall_us, why) &&
        json_to_integer(reserved, "reserved_ids", 1, MAX_RESERVED_IDS, &header->reserved_ids, why);
    events->dropped = events->last;
    return read;
}

static bool read_typed(import_run *run, const char *type, json_t *line, problem *why) {
    if (run->has_end) {
        return problem_set(why, "there is more after the line of type 'end'");
    }
    if (strcmp(type, "world") == 0) {
        return read_world(run, line, why);
    }
    if (!run->has_world) {
        return problem_set(why, "an export starts with a line of type 'world'");
    }
    if (strcmp(type, "end") == 0) {
        run->has_end = true;
        return json_to_fields(line, why, "{!}");
    }
    for (disk_table table = 0; table < DISK_TABLE_COUNT; table++) {
        const line_type known = line_type_of(table);
        if (known.name != NULL && strcmp(known.name, type) == 0) {
            return !scope_filter_line(run->scopes, known.scopes, line) || known.read(&run->in, line, why);
        }
    }
    return problem_set(why, "unknown type '%s'", words_excerpt(type).text);
}

static bool is_blank(slice text) {
    const uint8_t dos_end_of_file = 0x1A;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] != ' ' && text.data[i] != '\t' && text.data[i] != dos_end_of_file) {
            return false;
        }
    }
    return true;
}

static bool refuse_syntax(const text_lines *text, const json_error_t *error, problem *why) {
    const enum json_error_code code = json_error_code(error);
    if (text->ended && (size_t)error->position + MB_LEN_MAX >= text->line.size &&
        code != json_error_end_of_input_expected) {
        return problem_set(why, "the file is cut short in the middle of this line");
    }
    const char *advice = code == json_error_invalid_utf8 ? "; save the file as UTF-8"
                         : code == json_error_premature_end_of_input
                             ? "; each line must be one whole object, as from jq -c"
                             : "";
    return problem_set(why, "not JSON at column %d: %s%s", error->column, error->text, advice);
}

static bool read_line(import_run *run, const text_lines *text, problem *why) {
    if (is_blank(buffer_slice(&text->line))) {
        return true;
    }
    json_error_t error;
    json_t *line = json_loadb((const char *)text->line.data, text->line.size, JSON_REJECT_DUPLICATES, &error);
    if (line == NULL) {
        return refuse_syntax(text, &error, why);
    }
    json_t *type = json_incref(json_object_get(line, "type"));
    json_object_del(line, "type");
    run->in.line = text->number;
    run->lines++;
    const bool read = json_is_string(type) ? read_typed(run, json_string_value(type), line, why)
                                           : problem_set(why, "each line must be an object with a 'type'");
    json_decref(type);
    json_decref(line);
    return read;
}

static bool commit(importer *in, problem *why) {
    disk_progress progress;
    ledger_commit(&in->book);
    in->book.storage.progress(in->book.storage.context, &progress);
    return !progress.failing || problem_set(why, "%s", progress.why.text);
}

static bool fill(import_run *run, text_lines *text, const char *file_name, problem *why) {
    importer *in = &run->in;
    while (!text->ended) {
        problem cause;
        if (!text_lines_next(text, &cause) || !read_line(run, text, &cause)) {
            return problem_set(why, "%s:%" PRId64 ": %s", file_name, text->number, cause.text);
        }
        if (in->book.batch.size >= BATCH_BYTES && !commit(in, why)) {
            return false;
        }
    }
    if (!run->has_end) {
        return problem_set(why, "%s:%" PRId64 ": %s", file_name, in->line > 0 ? in->line : 1,
                           run->has_world ? "the file is cut short: no line of type 'end' follows this one"
                                          : "the file is empty");
    }
    in->header.counts = in->book.counts;
    in->scratch.size = 0;
    world_header_pack(&in->header, &in->scratch);
    put_meta(in, "world");
    names_pack(&in->names, &in->scratch);
    put_meta(in, "names");
    return commit(in, why);
}

static void importer_free(importer *in) {
    id_map_free_with_values(&in->seen);
    ledger_free(&in->book);
    names_free(&in->names);
    buffer_free(&in->scratch);
}

bool archive_read(FILE *in, const char *file_name, scope_set scopes, disk storage, json_t *result, problem *why) {
    import_run run = {.in.book.storage = storage, .scopes = scopes};
    text_lines text = {.in = in};
    const bool done = fill(&run, &text, file_name, why);
    json_object_set_new(result, "lines", json_integer(run.lines));
    importer_free(&run.in);
    buffer_free(&text.line);
    return done;
}

/* A disk that commits at once, and gives up at its first failure. */
typedef struct {
    database *db;
    disk_progress progress;
} direct_disk;

static void commit_now(void *context, buffer *batch) {
    direct_disk *self = context;
    self->progress.failing = self->progress.failing || !database_commit(self->db, batch, 1, &self->progress.why);
    batch->size = 0;
}

static void tell_progress(void *context, disk_progress *progress_out) {
    *progress_out = ((const direct_disk *)context)->progress;
}

bool archive_import(FILE *in, const char *file_name, scope_set scopes, const char *folder, json_t *result,
                    problem *why) {
    direct_disk direct = {0};
    const disk storage = {.context = &direct, .commit = commit_now, .progress = tell_progress};
    data_draft draft;
    bool done = data_draft_open(&draft, folder, why) && data_file_prepare(&draft.work, why) &&
                (direct.db = database_open(&draft.work, why)) != NULL &&
                archive_read(in, file_name, scopes, storage, result, why);
    database_close(direct.db);
    done = done && data_draft_finish(&draft, why);
    data_draft_close(&draft);
    if (!done) {
        json_object_del(result, "lines");
    }
    return done;
}
