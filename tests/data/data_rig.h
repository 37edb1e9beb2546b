/* Real data folders: one with a bit of everything in it, and ways to damage one. Paths are in the server's folder. */
#ifndef DATA_RIG_H
#define DATA_RIG_H

#include "cell_key.h"
#include "guest.h"
#include "sim_run.h"

#define ADMIN_PROGRAM (TESTING_BIN_DIR "/terrane-admin")
#define IN_WORLD WORDS("--world", "world")
#define IN_WORLD_HELD_STILL WORDS("--world", "world", "--time-scale", "0")

/* Fills `data` in a world that it writes to `world`: a player who carries something, an object on a boat, moved and
 * destroyed base objects, timers, orphans, changed ground, world-wide values, a used token, a ban, a call and an event.
 * Leaves the server stopped. */
void rig_fill_world(server_process *server);

void rig_start_on_bad_disk(server_process *server); /* See shim/bad_disk.c. */
void rig_set(const server_process *server, const char *flag, bool on);

buffer rig_read(const server_process *server, const char *name); /* With a NUL after it, which is not counted. */
void rig_write(const server_process *server, const char *name, slice bytes);
void rig_rename(const server_process *server, const char *from, const char *to);
bool rig_exists(const server_process *server, const char *name);
void rig_assert_unchanged(const server_process *server, const char *name, buffer *before); /* And frees it. */

void rig_commit(const server_process *server, buffer *batch); /* To `data`, with sound checksums. Frees it. */
buffer rig_get(const server_process *server, disk_table table, record_key key);

/* Where a record's key is in data/data.mdb. Its value follows. An empty key finds the table's first. */
size_t rig_offset_of(const server_process *server, disk_table table, record_key key, size_t *key_bytes_out);
void rig_flip(const server_process *server, size_t offset, uint8_t mask);

void rig_run_ok(server_process *server, const char *const *arguments);
const char *rig_refusal(server_process *server); /* The error of the next reply, which must be one. */
void rig_await_health(server_process *server, bool healthy);

#endif
