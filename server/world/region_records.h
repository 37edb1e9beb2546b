/* Which records a region has, without loading its cells. */
#ifndef REGION_RECORDS_H
#define REGION_RECORDS_H

#include "world.h"

typedef struct {
    terrane_column column;
    terrane_id id; /* Of an object that is here, or is at home here and has left. 0 for the column's ground. */
    size_t bytes;
} region_record;

typedef void region_record_visitor(void *context, region_record record);

/* For a disk read: the objects by column, then the grounds. Travellers are in no column. False if reading failed. */
bool region_records_scan(const disk_view *view, int32_t x, int32_t z, region_record_visitor *visit, void *context);

#endif
