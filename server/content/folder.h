/* The files of a world folder, or of the built-in world where `folder` is NULL. */
#ifndef FOLDER_H
#define FOLDER_H

#include "content.h"

#define WORLD_FILE "world.lua"

typedef ARRAY(char *) path_list;

/* Each appends what it could read to `out`, and a line to `mistakes` for what it could not. */
void folder_read_world_file(const char *folder, script_list *out, problem_list *mistakes);
void folder_read_scripts(const char *folder, const char *subfolder, script_list *out, problem_list *mistakes);

/* Appends one text file that a world file names. Refuses a path that leads out of the folder, if only by a link. */
bool folder_read_inside(const char *folder, const char *name, script_list *out, problem *why);

/* The paths, in order, of the files under `subfolder` whose names end in `extension`. Not for the built-in world. */
void folder_list(const char *folder, const char *subfolder, const char *extension, size_t max_count,
                 path_list *paths_out, problem_list *mistakes);
void path_list_free(path_list *paths);

char *folder_join(const char *folder, const char *name); /* The caller frees it. */

#endif
