/* The linker puts these in place of zstd, so that mutations reach the bytes that our decoders read. */
#include <stdint.h>
#include <string.h>

#define ZSTD_FAILURE SIZE_MAX /* ZSTD_isError holds for it. */

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
size_t __wrap_ZSTD_compress(void *out, size_t capacity, const void *data, size_t size, int level);
size_t __wrap_ZSTD_compressCCtx(void *context, void *out, size_t capacity, const void *data, size_t size, int level);
size_t __wrap_ZSTD_decompress(void *out, size_t capacity, const void *data, size_t size);

size_t __wrap_ZSTD_decompress(void *out, size_t capacity, const void *data, size_t size) {
    if (size > capacity) {
        return ZSTD_FAILURE;
    }
    if (size > 0) {
        memcpy(out, data, size);
    }
    return size;
}

size_t __wrap_ZSTD_compress(void *out, size_t capacity, const void *data, size_t size, int level) {
    (void)level;
    return __wrap_ZSTD_decompress(out, capacity, data, size);
}

size_t __wrap_ZSTD_compressCCtx(void *context, void *out, size_t capacity, const void *data, size_t size, int level) {
    (void)context;
    return __wrap_ZSTD_compress(out, capacity, data, size, level);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
