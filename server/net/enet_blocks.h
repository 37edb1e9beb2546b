/* ENet allocates three blocks for each packet, and frees them at once. This keeps small ones for the next packet, on
 * the thread that asks for it. They are plain blocks of the C library, so any other thread may go on using ENet. */
#ifndef ENET_BLOCKS_H
#define ENET_BLOCKS_H

#include <enet/enet.h>

const ENetCallbacks *enet_blocks_keep(void);
void enet_blocks_trim(void); /* Frees those that are kept now, since each holds a page of the heap. */
void enet_blocks_release(void);

#endif
