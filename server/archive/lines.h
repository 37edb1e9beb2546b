/* The lines of an export. Each sort is written and read in one file, so that the two directions stay alike. */
#ifndef LINES_H
#define LINES_H

#include "json_value.h"
#include "ledger.h"
#include "survey.h"

#define EXPORT_FORMAT 1
#define MAX_CELL (TERRANE_WORLD_EDGE_M / TERRANE_CELL_M)

/* An import under way. Its tables that point at records, and its counts, are made as the records come. */
typedef struct {
    ledger book;
    name_table names;
    world_header header;
    int64_t line; /* The number of the one being read. */
    id_map seen;  /* By a hash of what a line is about: the line's number. */
    buffer scratch;
} importer;

/* Refuses a second line about the same thing. `sort` keeps different things with one key apart. */
bool importer_claim(importer *in, uint64_t sort, slice key, problem *why);

/* A writer returns the fields that follow "type", or NULL for a record that has no line or is damaged. */
typedef json_t *line_writer(survey *walk, disk_table table, const disk_record *record);
typedef bool line_reader(importer *in, json_t *line, problem *why); /* Its "type" has been taken out. */

line_writer object_line_write, value_line_write, ground_line_write, logins_line_write, ban_line_write;
line_reader object_line_read, value_line_read, ground_line_read, logins_line_read, ban_line_read;
line_writer journal_line_write, event_line_write, call_line_write;
line_reader journal_line_read, event_line_read, call_line_read;

/* "cell", "district" or "holder". */
void place_write(json_t *line, cell_key key);
bool place_read(json_t *line, cell_key *key_out, problem *why); /* Takes the field out. CELL_NONE if there is none. */
bool place_read_pair(const json_t *pair, const char *name, int64_t limit, terrane_column *out, problem *why);

#endif
