#include "wire/compress.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <zstd.h>

#define COMPRESSION_LEVEL 1 /* Residuals and rows have few long matches, so higher levels only cost time. */
#define MAX_SPARE_BYTES ((size_t)256 * 1024)

/* Setting a context up costs more than compressing a tile, so one is kept for whichever thread comes next. A frame
 * does not depend on what its context did before. */
static _Atomic(ZSTD_CCtx *) spare;

buffer compress_frame(slice data) {
    ZSTD_CCtx *context = atomic_exchange(&spare, NULL);
    if (context == NULL && (context = ZSTD_createCCtx()) == NULL) {
        abort();
    }
    buffer frame = {0};
    const size_t capacity = ZSTD_compressBound(data.size);
    uint8_t *room = buffer_extend(&frame, capacity);
    frame.size = ZSTD_compressCCtx(context, room, capacity, data.data, data.size, COMPRESSION_LEVEL);
    assert(!ZSTD_isError(frame.size));
    ZSTD_freeCCtx(ZSTD_sizeof_CCtx(context) <= MAX_SPARE_BYTES ? atomic_exchange(&spare, context) : context);
    return frame;
}
