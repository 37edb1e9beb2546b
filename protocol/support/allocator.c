#include "support/allocator.h"

#include <stdlib.h>

#ifdef __GLIBC__

#include <malloc.h>
#include <sys/auxv.h>
#include <unistd.h>

void allocator_drop_thread_caches(char **argv) {
    const char *program = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    /* A privileged program's loader removes the variable, so it would start again for ever. */
    if (program == NULL || getauxval(AT_SECURE) || getenv("GLIBC_TUNABLES") || getenv("LD_PRELOAD")) {
        return;
    }
    if (setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0", 1) == 0) {
        execv(program, argv); /* If this fails, the program goes on with its caches. */
    }
}

void allocator_trim(void) {
    malloc_trim(0);
}

#else

void allocator_drop_thread_caches(char **argv) {
    (void)argv;
}

void allocator_trim(void) {
}

#endif
