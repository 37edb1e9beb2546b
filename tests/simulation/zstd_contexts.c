/* Makes zstd keep its context for reading. Each new one asks the processor what it can do, which in a virtual machine
 * takes longer than a small tile does. */
#include <zstd.h>

#include "planted.h"

WRAP(ZSTD_decompress);

size_t wrapped_ZSTD_decompress(void *out, size_t capacity, const void *frame, size_t size) {
    static ZSTD_DCtx *context;
    context = context != NULL ? context : ZSTD_createDCtx();
    return ZSTD_decompressDCtx(context, out, capacity, frame, size);
}
