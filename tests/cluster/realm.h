/* The owners of the test world's four zones and their clients in one process, on a seeded clock, networks, disks and
 * bus. A zone's fake disk stands for its stream too, so a crash and a start are a failover. */
#ifndef REALM_H
#define REALM_H

#include "border.h"
#include "fake_disk.h"
#include "fake_network.h"
#include "testing.h"

enum { NE = 1, NW, SE, SW }; /* Players spawn in SE. */
#define REALM_ZONES 4

#define REALM_STEPS_PER_TICK 5

typedef struct {
    int64_t due_step;
    buffer bytes;
} bus_message;

typedef struct {
    struct realm *of;
    zone_number zone;
    fake_disk *storage;
    fake_network *network;
    rules *scripts;
    game *server; /* NULL while it is down. */
    border *edge;
    directory known;
    int64_t epoch;
    ARRAY(bus_message) incoming;
    bool is_cut_off; /* From the bus. */
} realm_zone;

typedef struct realm {
    const content *base;
    testing_random random;
    int64_t steps;
    realm_zone zones[REALM_ZONES + 1]; /* By number. */
    int bus_loss_percent, bus_delay_steps;
    fake_line_faults line_faults; /* Of later connections. */
    const char *key_file;         /* NULL for guests. */
    uint64_t digest;              /* Of all that went over the bus. */
    ARRAY(struct realm_line *) lines;
    void *context;
    void (*stepped)(void *context); /* May be NULL. */
    json_t *reply;
} realm;

content *realm_load_world(void);
realm *realm_create(const content *base, uint64_t seed, const char *key_file); /* Which holds HARNESS_KEY. */
void realm_destroy(realm *land);                                               /* With its clients. */

void realm_start(realm *land, zone_number number);
void realm_crash(realm *land, zone_number number);
void realm_stop(realm *land, zone_number number);

void realm_step(realm *land);
void realm_run(realm *land, int ticks);
int64_t realm_now_us(const realm *land);

/* Steps until the condition holds, and fails the test after a minute. */
#define REALM_AWAIT(land, condition)                                                                                   \
    for (int steps_waited = 0; !(condition); steps_waited++) {                                                         \
        realm_wait_step(land, steps_waited, #condition);                                                               \
    }
void realm_wait_step(realm *land, int steps_waited, const char *condition);

/* Each waits for its reply, which lasts until the next. The second asserts that it is ok. */
__attribute__((format(printf, 3, 4))) const json_t *realm_try(realm *land, zone_number at, const char *format, ...);
#define realm_ask(land, ...) realm_expect_ok(realm_try(land, __VA_ARGS__))
const json_t *realm_expect_ok(const json_t *reply);

/* The realm updates it on every step. */
terrane_client *realm_connect(realm *land, zone_number first, const char *account, terrane_client_callbacks callbacks);
void realm_disconnect(realm *land, terrane_client *client);

zone_number realm_keeper(const realm *land,
                         terrane_id id); /* That has it in memory, or 0. Asserts that no second has. */

#endif
