/* This process's clock, memory and limits. */
#ifndef PROCESS_H
#define PROCESS_H

#include <stddef.h>
#include <stdint.h>

#include "failure.h"

#define US_PER_S INT64_C(1000000)

int64_t process_now_us(void); /* Monotonic. */
void process_pause_us(int64_t duration_us);
int64_t process_rss_anon_bytes(void);                  /* 0 where the system does not say. */
bool process_allow_sockets(size_t bots, failure *why); /* Raises the limit on open files, for one each. */

#endif
