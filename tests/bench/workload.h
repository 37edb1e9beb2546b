/* The default world on the real store, in this process and with no rules, driven as fast as it goes or at 20 Hz. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include "store.h"
#include "testing.h"
#include "world.h"

#define WORKLOAD_PER_CELL 250

typedef struct {
    uv_loop_t loop;
    content *base;
    store *storage;
    world *w;
    id_list ids; /* Of the objects that are changed. */
    testing_random random;
    int64_t submitted, durable; /* Transactions. */
    bool keeps_batches;
    ARRAY(buffer) batches; /* A copy of each that went to the store. */
} workload;

typedef struct {
    double per_s;  /* Durable changes, by the clock. */
    double cpu_us; /* For each, over all threads. */
} workload_rate;

/* `def` lacks its content and its disk. */
workload *workload_open(const testing_path *data_folder, world_def def);
void workload_close(workload *load);

/* Builds objects, WORKLOAD_PER_CELL to a cell. With `to_change`, their cells stay loaded for workload_change. */
void workload_build(workload *load, int64_t count, bool to_change);

/* Each transaction sets a prop of two objects that it picks at random, as an action changes a player and its target. */
workload_rate workload_change(workload *load, int64_t changes, bool at_20_hz);

double workload_disk_mb(const testing_path *data_folder); /* What its data file really takes. */

/* Since a reading of both clocks. */
typedef struct {
    uint64_t wall_ns, cpu_ns;
} workload_clocks;

workload_clocks workload_now(void);
workload_rate workload_rate_since(workload_clocks began, int64_t changes);

#endif
