/* Adds files to a world folder, and can take all of them back. */
#ifndef FOLDER_EDIT_H
#define FOLDER_EDIT_H

#include "folder.h"

/* All zero has added nothing. */
typedef struct {
    path_list added;
} folder_edit;

/* A new file, with the folders on the way to it. Returns its descriptor, or -1. */
int folder_edit_create(folder_edit *edit, const char *path, problem *why);
bool folder_edit_add_file(folder_edit *edit, const char *path, slice bytes, problem *why);

/* Those files of the built-in world that `folder` lacks. */
bool folder_edit_add_default_world(folder_edit *edit, const char *folder, problem *why);

/* Frees it, and first removes what it added unless `keep`. */
void folder_edit_end(folder_edit *edit, bool keep);

#endif
