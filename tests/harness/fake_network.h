/* A network in memory between one server and its clients. A seed decides what happens to each packet. */
#ifndef FAKE_NETWORK_H
#define FAKE_NETWORK_H

#include "client/link.h"
#include "transport.h"

typedef struct fake_network fake_network;
typedef struct fake_line fake_line; /* One client's way to the server. It lasts as long as the network. */

/* Both ways. All zero, the default, delivers everything at once. A reliable channel keeps its own order, and is late
 * by a round trip where the unreliable one loses a packet. Jitter reorders the unreliable one. */
typedef struct {
    int64_t delay_us, jitter_us;
    int loss_percent, duplicate_percent;
    int64_t
        bits_per_s; /* To the client, with each datagram's headers. All channels wait in one queue. 0 for no limit. */
} fake_line_faults;

fake_network *fake_network_create(uint64_t seed);
void fake_network_destroy(fake_network *network); /* After its clients. */
void fake_network_set_time(fake_network *network, int64_t now_us);

transport fake_network_transport(fake_network *network);
void fake_network_crash(fake_network *network);            /* Every connection ends, and only the clients are told. */
uint64_t fake_network_digest(const fake_network *network); /* Of all that was ever sent, and when. */
void fake_network_random(fake_network *network, uint8_t *out, size_t size); /* Seeded, for nonces and secrets. */

fake_line *fake_network_add_line(fake_network *network);
client_link fake_line_link(fake_line *line);
void fake_line_set_faults(fake_line *line, fake_line_faults faults);
void fake_line_cut(fake_line *line); /* What is on its way is lost, and both ends are told. */

/* What the server has sent, and the client has not taken yet. */
size_t fake_line_unacknowledged(const fake_line *line);

/* Sees each packet for this client as the server sends it: sealed, unless the client is a guest. */
typedef void fake_line_tap(void *context, wire_channel channel, slice packet);
void fake_line_set_tap(fake_line *line, fake_line_tap *tap, void *context);

#endif
