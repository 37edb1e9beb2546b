/* The stored data as a whole, with no world folder: checking it, and turning it into JSON Lines and back.
 * Each call adds its counts and findings to `result`. docs/backup.md has the formats. */
#ifndef ARCHIVE_H
#define ARCHIVE_H

#include <jansson.h>
#include <stdio.h>

#include "scope.h"

bool archive_verify(const disk_view *view, json_t *result, problem *why); /* False if there is any damage. */
bool archive_export(const disk_view *view, FILE *out, scope_set scopes, bool skip_damaged, json_t *result,
                    problem *why);
bool archive_import(FILE *in, const char *file_name, scope_set scopes, const char *folder, json_t *result,
                    problem *why);

/* An import's reading alone: it commits to an empty disk, and may have done so in part when it fails. */
bool archive_read(FILE *in, const char *file_name, scope_set scopes, disk storage, json_t *result, problem *why);

problem archive_describe_damage(const json_t *row); /* One of a result's `damage`, as a line. */

#endif
