/* Looks at each datagram before ENet does, and keeps from it what would cost too much: fragments, floods, and too many
 * attempts to connect. A client's fragment or flood comes out of ENet as a received packet with no data. */
#ifndef ENET_SCREEN_H
#define ENET_SCREEN_H

#include <enet/enet.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct enet_screen enet_screen;

enet_screen *enet_screen_create(ENetHost *host, uint32_t max_per_address);
void enet_screen_destroy(enet_screen *screen); /* After the host. */

void enet_screen_hide_free_slots(enet_screen *screen);   /* Before the host is serviced. */
void enet_screen_shorten_half_open(enet_screen *screen); /* After. */

size_t enet_screen_limit_of_address(const enet_screen *screen, enet_uint32 address);
bool enet_screen_found_flood(const enet_screen *screen, size_t slot);
void enet_screen_forget(enet_screen *screen, size_t slot); /* Its connection has ended. */

#endif
