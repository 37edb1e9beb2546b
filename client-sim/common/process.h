/* This process's clock and memory. */
#ifndef PROCESS_H
#define PROCESS_H

#include <stdint.h>

#define US_PER_S INT64_C(1000000)

int64_t process_now_us(void); /* Monotonic. */
void process_pause_us(int64_t duration_us);
int64_t process_rss_anon_bytes(void); /* 0 where the system does not say. */

#endif
