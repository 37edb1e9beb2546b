/* A small real world on a fake disk, with an admin desk and its socket. World time moves only by `time advance`.
 *
 * It spans x = -30,000 to 30,000 and z = -20,000 to 20,000, and holds nothing but a box named "well" at (10, 20) and a
 * walker named "pedlar", who leaves (0, 1000) at time 0 and walks 10 km east at 10 m/s. */
#ifndef RIG_H
#define RIG_H

#include "admin_socket.h"
#include "fake_disk.h"
#include "testing.h"

#define RIG_MAX_STEPS 100000 /* After which something that should have happened fails the test. */

typedef struct {
    testing_path folder, socket_path;
    content *base;
    fake_disk *storage;
    world *w;
    admin *desk;
    uv_loop_t loop;
    admin_socket *listener;
    bool timers_fail;  /* The rules' timer handler. A reload mends it, unless a script says "broken". */
    json_t *reply;     /* The last. */
    size_t most_cells; /* The most that were in memory after a step. */
    buffer printed;
} rig;

int rig_setup(void **state);
int rig_teardown(void **state);
#define rig_test(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)

void rig_step(rig *r); /* One turn of the loop, the disk and the world. */
void rig_steps(rig *r, int count);
void rig_restart(rig *r); /* Keeps only what has landed on the disk. */
void rig_transact(rig *r, void (*run)(void *context, txn *tx), void *context); /* Must succeed. */
player *rig_join(rig *r, const char *account);

void rig_send(rig *r, const char *line); /* `reply` is NULL until it is answered. */
void rig_await(rig *r);
__attribute__((format(printf, 2, 3))) json_t *rig_ok(rig *r, const char *format, ...); /* Until the next command. */
void rig_refused(rig *r, const char *line, const char *part_of_error);

/* A part of the last reply, by a path such as "objects.0.pos": itself, or as JSON text that lasts until the next call.
 */
json_t *rig_at(const rig *r, const char *path);
const char *rig_json(rig *r, const char *path);
terrane_id rig_id(const rig *r, const char *path);

#endif
