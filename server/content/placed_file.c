/* The index of placed objects, kept in the data folder so that the next start need not read the rows again. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "folder.h"
#include "placed.h"

#define INDEX_NAME "objects.index"
#define DRAFT_NAME INDEX_NAME ".new"
#define INDEX_MODE 0660

uint64_t placed_checksum(slice bytes) {
    const size_t skipped = offsetof(placed_header, format);
    return XXH3_64bits(bytes.data + skipped, bytes.size - skipped);
}

void placed_close(placed_set *set) {
    if (set->bytes.data) {
        munmap((void *)set->bytes.data, set->bytes.size);
    }
    set->bytes = (slice){0};
    set->is_saved = false;
}

static slice map_file(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return (slice){0};
    }
    struct stat status;
    const bool has_header = fstat(descriptor, &status) == 0 && status.st_size >= (off_t)sizeof(placed_header);
    void *data = has_header ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, descriptor, 0) : MAP_FAILED;
    close(descriptor);
    return data != MAP_FAILED ? (slice){data, (size_t)status.st_size} : (slice){0};
}

bool placed_open(placed_set *set, const char *data_folder) {
    char *path = folder_join(data_folder, INDEX_NAME);
    set->bytes = map_file(path);
    free(path);
    const placed_header *header = placed_get_header(set);
    if (!header || header->format != PLACED_FORMAT || header->checksum != placed_checksum(set->bytes)) {
        placed_close(set);
        return false;
    }
    madvise((void *)set->bytes.data, set->bytes.size, MADV_DONTNEED); /* The checksum has touched every page. */
    set->is_saved = true;
    return true;
}

/* It is not synced: one that a crash has damaged fails its checksum, and is made again. */
static bool write_file(const char *path, slice bytes) {
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, INDEX_MODE);
    if (descriptor < 0) {
        return false;
    }
    for (ssize_t written; bytes.size > 0 && (written = write(descriptor, bytes.data, bytes.size)) > 0;) {
        bytes = (slice){bytes.data + written, bytes.size - (size_t)written};
    }
    return close(descriptor) == 0 && bytes.size == 0;
}

/* The same bytes come to lie at the same address, so what points into them stays right. */
static void map_in_place(placed_set *set, const char *path) {
    const slice saved = map_file(path);
    if (saved.data &&
        (saved.size != set->bytes.size || mremap((void *)saved.data, saved.size, saved.size,
                                                 MREMAP_MAYMOVE | MREMAP_FIXED, set->bytes.data) == MAP_FAILED)) {
        munmap((void *)saved.data, saved.size);
    }
}

bool placed_save(placed_set *set, const char *data_folder, problem *why) {
    if (set->is_saved) {
        return true;
    }
    char *draft_path = folder_join(data_folder, DRAFT_NAME), *path = folder_join(data_folder, INDEX_NAME);
    set->is_saved = write_file(draft_path, set->bytes) && rename(draft_path, path) == 0;
    if (set->is_saved) {
        map_in_place(set, path);
    } else {
        problem_set(why, "cannot write %s: %s", path, strerror(errno));
        unlink(draft_path);
    }
    free(path);
    free(draft_path);
    return set->is_saved;
}
