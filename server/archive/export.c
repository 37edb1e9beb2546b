#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "archive.h"
#include "json_line.h"
#include "line_types.h"
#include "stamp.h"

typedef struct {
    survey walk;
    FILE *out;
    scope_set scopes;
    disk_table table;
    buffer text;
    int64_t lines;
    int error;
} exporter;

/* Takes the fields. */
static void write_line(exporter *self, const char *type, json_t *fields) {
    json_t *line = json_pack("{ss}", "type", type);
    json_object_update_new(line, fields);
    self->text.size = 0;
    json_line_append(&self->text, line);
    buffer_append(&self->text, "\n", 1);
    json_decref(line);
    self->lines++;
    if (self->error == 0 && fwrite(self->text.data, self->text.size, 1, self->out) != 1) {
        self->error = errno;
    }
}

static bool visit(void *context, const disk_record *record) {
    exporter *self = context;
    const line_type type = line_type_of(self->table);
    json_t *fields = type.write(&self->walk, self->table, record);
    if (fields != NULL && scope_filter_line(self->scopes, type.scopes, fields)) {
        write_line(self, type.name, fields);
    } else {
        json_decref(fields);
    }
    return self->error == 0;
}

/* NULL if there is none. Without it, migrations would run a second time after an import. */
static json_t *stamp_field(exporter *self) {
    const slice key = slice_of_text(STAMP_KEY);
    disk_record record;
    terrane_value value;
    if (!disk_find(self->walk.view, DISK_META, key, &record)) {
        return NULL;
    }
    record.key = key;
    if (!survey_read_value(&self->walk, DISK_META, &record, &value)) {
        return NULL;
    }
    json_t *described = json_of_value(value);
    terrane_value_free(&value);
    return described;
}

/* Events go on being numbered from the last, so that no cursor comes to name another. */
static json_t *world_line(exporter *self) {
    const world_header *header = &self->walk.header;
    const bool has_map = (self->scopes & SCOPE_WORLD) != 0 && !header->is_wiped;
    const int64_t last_event = header->annals[ANNAL_EVENTS].last;
    return json_pack("{si so so so so so* so*}", "format", EXPORT_FORMAT, "seed",
                     has_map ? json_of_integer(header->seed) : json_null(), "time_us", json_of_integer(header->time_us),
                     "wall_us", json_of_integer(header->wall_us), "reserved_ids", json_of_integer(header->reserved_ids),
                     "last_event", last_event > 0 ? json_of_integer(last_event) : NULL, STAMP_KEY, stamp_field(self));
}

static bool write_lines(exporter *self, bool skip_damaged, problem *why) {
    write_line(self, "world", world_line(self));
    for (self->table = 0; self->table < DISK_TABLE_COUNT; self->table++) {
        if ((line_type_of(self->table).scopes & self->scopes) != 0 &&
            !survey_scan(&self->walk, self->table, visit, self)) {
            return problem_set(why, "the table '%s' cannot be read through; restore a backup",
                               disk_table_name(self->table));
        }
    }
    if (self->walk.damage_count > 0 && !skip_damaged) {
        return problem_set(why, "damaged records: %" PRId64 "; terrane-server export --skip-damaged leaves them out",
                           self->walk.damage_count);
    }
    write_line(self, "end", json_object());
    if (self->error == 0 && fflush(self->out) != 0) {
        self->error = errno;
    }
    return self->error == 0 || problem_set(why, "cannot write the export: %s", strerror(self->error));
}

bool archive_export(const disk_view *view, FILE *out, scope_set scopes, bool skip_damaged, json_t *result,
                    problem *why) {
    exporter self = {.out = out, .scopes = scopes};
    const bool written = survey_open(&self.walk, view, why) && write_lines(&self, skip_damaged, why);
    json_object_set_new(result, "lines", json_integer(self.lines));
    survey_report(&self.walk, result);
    survey_close(&self.walk);
    buffer_free(&self.text);
    return written;
}
