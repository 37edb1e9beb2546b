/* The records that describe a data folder as a whole, for split and gather. */
#ifndef FOLDER_META_H
#define FOLDER_META_H

#include "names.h"
#include "world_header.h"

typedef struct {
    world_header header;
    name_table names;
    buffer indexed; /* As it is stored, or empty. */
    buffer others;  /* A batch that puts the rest. */
} folder_meta;

/* False if a record is missing or unreadable, or of another seed. Free it either way. */
bool folder_meta_read(folder_meta *meta, const disk_view *view, const content *base, problem *why);
void folder_meta_write(const folder_meta *meta, buffer *batch);
void folder_meta_free(folder_meta *meta);

#endif
