/* A real store on a scratch folder, with its loop, and short ways to write and read text records. */
#ifndef STORE_RIG_H
#define STORE_RIG_H

#include "batch.h"
#include "store.h"
#include "testing.h"

typedef struct {
    uv_loop_t loop;
    testing_path folder, file;
    store *storage;
    disk io;
    uint64_t committed; /* Since it was last opened. */
    char listing[1024];
} store_rig;

/* For cmocka. The state is a store_rig, with the store open. */
int rig_set_up(void **state);
int rig_tear_down(void **state);
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_set_up, rig_tear_down)

void rig_open(store_rig *rig);
void rig_close(store_rig *rig);

slice rig_text(const char *text);
void rig_commit(store_rig *rig, buffer *batch);
void rig_put(store_rig *rig, disk_table table, const char *key, const char *value); /* As a batch of its own. */
void rig_add(store_rig *rig, const char *key, int64_t amount);                      /* To DISK_REGIONS. */

disk_progress rig_progress(const store_rig *rig);
void rig_wait_until_durable(store_rig *rig); /* Both sleep until the store wakes the loop. */
void rig_wait_until_failing(store_rig *rig);

/* "a=1 b=2 c=DAMAGED ", from the key `from` on, with unprintable bytes as \xNN. Valid until the next call. */
const char *rig_list(store_rig *rig, disk_table table, const char *from);

buffer rig_read_file(const testing_path *path);
void rig_write_file(const testing_path *path, slice bytes);

#endif
