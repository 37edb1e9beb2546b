#include "spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "folder.h"

#define FIRST_CAPACITY 65536

static int open_temporary(void) {
    const char *folder = getenv("TMPDIR");
    char *path = folder_join(folder && *folder ? folder : "/tmp", "terrane-XXXXXX");
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0) {
        unlink(path);
    }
    free(path);
    return descriptor;
}

spool spool_open(bool in_file) {
    return (spool){.descriptor = in_file ? open_temporary() : -1};
}

/* The file's blocks are allocated first, since a full disk would otherwise be a signal. */
static int grow(spool *out, size_t capacity) {
    const bool in_file = out->descriptor >= 0;
    const int error = in_file ? posix_fallocate(out->descriptor, 0, (off_t)capacity) : 0;
    if (error != 0) {
        return error;
    }
    void *data = out->data ? mremap(out->data, out->capacity, capacity, MREMAP_MAYMOVE)
                           : mmap(NULL, capacity, PROT_READ | PROT_WRITE,
                                  in_file ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, out->descriptor, 0);
    if (data == MAP_FAILED) {
        return errno;
    }
    out->data = data;
    out->capacity = capacity;
    return 0;
}

void spool_append(spool *out, const void *data, size_t size) {
    if (out->error == 0 && size > out->capacity - out->size) {
        out->error = grow(out, (out->size + size) / 2 * 3 + FIRST_CAPACITY);
    }
    if (out->error == 0 && size > 0) {
        memcpy(out->data + out->size, data, size);
        out->size += size;
    }
}

void spool_close(spool *out) {
    if (out->data) {
        munmap(out->data, out->capacity);
    }
    if (out->descriptor >= 0) {
        close(out->descriptor);
    }
    *out = spool_open(false);
}

uint8_t *spool_take(spool *out) {
    uint8_t *data = mremap(out->data, out->capacity, out->size, 0);
    out->data = NULL;
    spool_close(out);
    return data;
}
