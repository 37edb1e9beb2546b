/* Meshes a whole view with the client library's mesher, and measures in integers how the triangles fit together. */
#ifndef COVERAGE_H
#define COVERAGE_H

#include "journal.h"
#include "terrane/client.h"

/* Adds to `total`. `at_rest`: everything within the radii has had time to arrive, so it must be drawn. */
void coverage_measure(const terrane_client *client, bool at_rest, coverage *total);

#endif
