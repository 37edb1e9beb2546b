/* Makes a cell's objects from the base and its records. It touches nothing that changes, so it runs on a worker. */
#ifndef CELL_READER_H
#define CELL_READER_H

#include "cells.h"
#include "record.h"

/* A record that must change tables: an orphan to set aside, or a former one whose object has returned. */
#define KIND_NUMBER_BYTES 4 /* At the end of an orphan's key. */

typedef struct {
    terrane_id id;
    uint32_t kind_number;
    bool is_marker;
    bool returns;
    bool replaced; /* Its id now names another thing. */
    buffer value;
} stray_record;

typedef struct {
    object_array objects;
    ARRAY(stray_record) strays;
} cell_contents;

/* False, leaving nothing, if any record is unreadable. */
bool cell_read(const content *base, const name_table *names, const disk_view *view, cell_key key,
               cell_contents *contents_out, problem *why);
void cell_contents_free(cell_contents *contents);

/* An orphan keeps its table and key, followed by its kind, so that orphans of one id never overwrite each other. */
record_key orphan_key_of(cell_key key, terrane_id id, uint32_t kind_number);

#endif
