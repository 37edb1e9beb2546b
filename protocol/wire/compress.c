#include "wire/compress.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <zstd.h>

#define COMPRESSION_LEVEL 1 /* Residuals and rows have few long matches, so higher levels only cost time. */

#ifdef COMPRESS_WITHOUT_GLOBALS /* The client library, which compresses only when a far tile changes. */

static ZSTD_CCtx *take_spare(void) {
    return NULL;
}

static void release(ZSTD_CCtx *context) {
    ZSTD_freeCCtx(context);
}

#else

#define MAX_SPARE_BYTES ((size_t)256 * 1024)

/* Setting a context up costs more than compressing a tile, so one is kept for whichever thread comes next. A frame
 * does not depend on what its context did before. */
static _Atomic(ZSTD_CCtx *) spare;

static ZSTD_CCtx *take_spare(void) {
    return atomic_exchange(&spare, NULL);
}

static void release(ZSTD_CCtx *context) {
    ZSTD_freeCCtx(ZSTD_sizeof_CCtx(context) <= MAX_SPARE_BYTES ? atomic_exchange(&spare, context) : context);
}

#endif

buffer compress_frame(slice data) {
    ZSTD_CCtx *context = take_spare();
    if (context == NULL && (context = ZSTD_createCCtx()) == NULL) {
        abort();
    }
    buffer frame = {0};
    const size_t capacity = ZSTD_compressBound(data.size);
    uint8_t *room = buffer_extend(&frame, capacity);
    frame.size = ZSTD_compressCCtx(context, room, capacity, data.data, data.size, COMPRESSION_LEVEL);
    assert(!ZSTD_isError(frame.size));
    release(context);
    return frame;
}
