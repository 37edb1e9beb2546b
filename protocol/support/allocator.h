/* Settings of the C library's allocator, for programs. The client library never calls these. */
#ifndef SUPPORT_ALLOCATOR_H
#define SUPPORT_ALLOCATOR_H

/* Turns off glibc's per-thread caches. Each keeps up to 240 kB of small blocks, strewn over pages that can then never
 * be given back. glibc reads the setting only as a program loads, so this executes the program again, in the same
 * process: call it first in main. It does nothing if GLIBC_TUNABLES is set, or LD_PRELOAD, as it is under a profiler.
 */
void allocator_drop_thread_caches(char **argv);

/* Tiles and cells come and go. In the heap they would stretch it, and the small blocks that then settle between them
 * would keep pages that are mostly empty. So the heap does not grow for a block of a page or more. */
void allocator_keep_heap_small(void);

void allocator_trim(void); /* Gives freed memory back to the system. */

#endif
