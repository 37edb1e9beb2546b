/* A disk in memory, on one thread. Nothing happens between steps, and a seed decides what each step does. */
#ifndef FAKE_DISK_H
#define FAKE_DISK_H

#include "disk.h"

typedef struct fake_disk fake_disk;

/* All zero, the default, finishes everything in the next step. */
typedef struct {
    int read_delay_percent;   /* The chance that a step leaves a read unrun, and again that it leaves it undone. */
    int commit_delay_percent; /* The chance that a step lands no further batch. */
    bool failing;             /* No batch lands, and the disk says so. */
} fake_disk_faults;

fake_disk *fake_disk_create(uint64_t seed);
void fake_disk_destroy(fake_disk *fake);
disk fake_disk_interface(fake_disk *fake);

void fake_disk_set_faults(fake_disk *fake, fake_disk_faults faults);
void fake_disk_step(fake_disk *fake);
bool fake_disk_is_idle(const fake_disk *fake);

/* Runs and completes every read, as must happen before their owners are destroyed. It lands no batch. */
void fake_disk_finish_reads(fake_disk *fake);

/* Forgets the batches that have not landed, and counts from 0 again. Call it between one world and the next. */
void fake_disk_restart(fake_disk *fake);

/* What has landed. */
disk_view fake_disk_view(fake_disk *fake);
size_t fake_disk_count(const fake_disk *fake, disk_table table);
void fake_disk_damage(fake_disk *fake, disk_table table, size_t index); /* Spoils that record's checksum. */

#endif
