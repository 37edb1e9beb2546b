/* Makes zstd keep its contexts. Each new one asks the processor what it can do, which in a virtual machine takes longer
 * than a small tile does. The bytes are the same. */
#include <zstd.h>

#include "planted.h"

WRAP(ZSTD_compress);
WRAP(ZSTD_decompress);

size_t wrapped_ZSTD_compress(void *out, size_t capacity, const void *data, size_t size, int level) {
    static ZSTD_CCtx *context;
    context = context != NULL ? context : ZSTD_createCCtx();
    return ZSTD_compressCCtx(context, out, capacity, data, size, level);
}

size_t wrapped_ZSTD_decompress(void *out, size_t capacity, const void *frame, size_t size) {
    static ZSTD_DCtx *context;
    context = context != NULL ? context : ZSTD_createDCtx();
    return ZSTD_decompressDCtx(context, out, capacity, frame, size);
}
