#include "enet_blocks.h"

#include <malloc.h>
#include <stdlib.h>

#define BLOCK_BYTES 120 /* A packet, a command, or a player's input. */
#define BLOCK_SLACK_BYTES 16

#define MAX_SPARE_BLOCKS (TERRANE_SANITIZED ? 0 : 2048) /* A sanitizer would not see a kept block's use after free. */

typedef struct spare_block {
    struct spare_block *next;
} spare_block;

static _Thread_local struct {
    spare_block *first;
    size_t room;
} spares;

static void *ENET_CALLBACK take_block(size_t size) {
    spare_block *block = spares.first;
    if (size > BLOCK_BYTES || block == NULL) {
        return malloc(size < BLOCK_BYTES && spares.room > 0 ? BLOCK_BYTES : size);
    }
    spares.first = block->next;
    spares.room++;
    return block;
}

static void ENET_CALLBACK return_block(void *memory) {
    const size_t size = malloc_usable_size(memory);
    if (spares.room == 0 || size < BLOCK_BYTES || size > BLOCK_BYTES + BLOCK_SLACK_BYTES) {
        free(memory);
        return;
    }
    spare_block *block = memory;
    block->next = spares.first;
    spares.first = block;
    spares.room--;
}

const ENetCallbacks *enet_blocks_keep(void) {
    static const ENetCallbacks callbacks = {.malloc = take_block, .free = return_block};
    enet_blocks_release();
    spares.room = MAX_SPARE_BLOCKS;
    return &callbacks;
}

void enet_blocks_trim(void) {
    while (spares.first != NULL) {
        free(take_block(BLOCK_BYTES));
    }
}

void enet_blocks_release(void) {
    enet_blocks_trim();
    spares.room = 0;
}
