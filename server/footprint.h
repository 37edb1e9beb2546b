/* Keeps the process's memory close to what the world in it needs, however far the players have come. */
#ifndef FOOTPRINT_H
#define FOOTPRINT_H

#include "game.h"

void footprint_configure(void); /* Before any thread starts. */

/* Frees garbage and gives freed memory back to the system. Returns the milliseconds after which to call it again. */
uint64_t footprint_trim(game *server);

typedef struct {
    int64_t anon_bytes;   /* What the server holds. */
    int64_t mapped_bytes; /* Pages of the program and the data file, which the kernel can take back. */
    double cpu_s;         /* Of all threads, since the start. */
} footprint;

footprint footprint_measure(void);      /* Zeros without /proc. */
uint64_t footprint_thread_cpu_ns(void); /* The processor time that the calling thread has used. */

#endif
