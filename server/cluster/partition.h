/* Between a single server's data folder and the zones of a cluster in which no server is running. */
#ifndef PARTITION_H
#define PARTITION_H

#include "content.h"
#include "nats_settings.h"

typedef struct {
    const content *base; /* It has zones. */
    nats_settings nats;
    const char *data_folder;
} partition_def;

/* Each zone's stream gets its share as one snapshot. If that is cut short, no server takes the zones until it is done.
 */
bool partition_split(const partition_def *def, bool replaces, problem *why);

/* `zone_folders` has commas between them, or is NULL to read the streams. Neither is changed. */
bool partition_gather(const partition_def *def, const char *zone_folders, problem *why);

#endif
