#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "archive.h"
#include "json_line.h"
#include "line_types.h"

typedef struct {
    survey walk;
    FILE *out;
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
    if (fields != NULL) {
        write_line(self, type.name, fields);
    }
    return self->error == 0;
}

static bool write_lines(exporter *self, bool skip_damaged, problem *why) {
    const world_header *header = &self->walk.header;
    write_line(self, "world",
               json_pack("{si so so so so}", "format", EXPORT_FORMAT, "seed", json_of_integer(header->seed), "time_us",
                         json_of_integer(header->time_us), "wall_us", json_of_integer(header->wall_us), "reserved_ids",
                         json_of_integer(header->reserved_ids)));
    for (self->table = 0; self->table < DISK_TABLE_COUNT; self->table++) {
        if (line_type_of(self->table).name != NULL && !survey_scan(&self->walk, self->table, visit, self)) {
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

bool archive_export(const disk_view *view, FILE *out, bool skip_damaged, json_t *result, problem *why) {
    exporter self = {.out = out};
    const bool written = survey_open(&self.walk, view, why) && write_lines(&self, skip_damaged, why);
    json_object_set_new(result, "lines", json_integer(self.lines));
    survey_report(&self.walk, result);
    survey_close(&self.walk);
    buffer_free(&self.text);
    return written;
}
