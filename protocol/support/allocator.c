#include "support/allocator.h"

#include <stdlib.h>

#ifdef __GLIBC__

#include <malloc.h>
#include <sys/auxv.h>
#include <unistd.h>

#define OWN_MAPPING_BYTES 4096
#define SPARE_TOP_BYTES (16 * 1024)

void allocator_drop_thread_caches(char **argv) {
    const char *program = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    /* A privileged program's loader removes the variable, so it would start again for ever. */
    if (program == NULL || getauxval(AT_SECURE) || getenv("GLIBC_TUNABLES") || getenv("LD_PRELOAD")) {
        return;
    }
    if (setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0", 1) == 0) {
        execv(program, argv);
        /* Started from a descriptor, it has no path. If this fails too, the program goes on with its caches. */
        execv("/proc/self/exe", argv);
    }
}

void allocator_keep_heap_small(void) {
    /* Workers allocate what the loop frees. With an arena each, every one of them would keep its own peak. */
    mallopt(M_ARENA_MAX, 1);
    /* Unless it is set, this rises with each large block that is freed, and later ones stay in the heap. */
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    /* Spare room at the top of the heap would take such blocks too, and each leaves two part-used pages behind. */
    mallopt(M_TOP_PAD, 0);
    mallopt(M_TRIM_THRESHOLD, SPARE_TOP_BYTES);
}

void allocator_trim(void) {
    malloc_trim(0);
}

#else

void allocator_drop_thread_caches(char **argv) {
    (void)argv;
}

void allocator_keep_heap_small(void) {
}

void allocator_trim(void) {
}

#endif
