/* The Lua files of a world folder, or of the built-in world where `folder` is NULL. */
#ifndef FOLDER_H
#define FOLDER_H

#include "content.h"

/* Each appends what it could read to `out`, and a line to `mistakes` for what it could not. */
void folder_read_world_file(const char *folder, script_list *out, problem_list *mistakes);
void folder_read_scripts(const char *folder, const char *subfolder, script_list *out, problem_list *mistakes);

char *folder_join(const char *folder, const char *name); /* The caller frees it. */

#endif
