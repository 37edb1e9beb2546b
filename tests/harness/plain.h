/* A small, flat world that is quick to generate, for tests of who sees what. Players walk 1 m a tick. */
#ifndef PLAIN_H
#define PLAIN_H

#include "harness.h"

#define METRES(count) ((int32_t)((count)*TERRANE_UNITS_PER_M))

harness_def plain_def(void);

/* As cmocka's setup and teardown, with a harness as the state. */
int plain_setup(void **state);
int plain_teardown(void **state);
#define PLAIN_TEST(name) cmocka_unit_test_setup_teardown(name, plain_setup, plain_teardown)

#endif
