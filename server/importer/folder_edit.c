#include "folder_edit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "default_world.h"

static bool make_folders_above(folder_edit *edit, const char *path, problem *why) {
    char *partial = memory_copy_text(path);
    bool made = true;
    for (char *slash = strchr(partial + 1, '/'); made && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0777) == 0) {
            array_push(&edit->added, memory_copy_text(partial));
        } else if (errno != EEXIST) {
            made = problem_set(why, "%s: cannot create it: %s", partial, strerror(errno));
        }
        *slash = '/';
    }
    free(partial);
    return made;
}

int folder_edit_create(folder_edit *edit, const char *path, problem *why) {
    if (!make_folders_above(edit, path, why)) {
        return -1;
    }
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        problem_set(why, "%s: cannot create it: %s", path, strerror(errno));
    } else {
        array_push(&edit->added, memory_copy_text(path));
    }
    return descriptor;
}

bool folder_edit_add_file(folder_edit *edit, const char *path, slice bytes, problem *why) {
    const int descriptor = folder_edit_create(edit, path, why);
    if (descriptor < 0) {
        return false;
    }
    errno = ENOSPC; /* A short write sets none. */
    const bool written = (write(descriptor, bytes.data, bytes.size) == (ssize_t)bytes.size && fsync(descriptor) == 0) ||
                         problem_set(why, "%s: cannot write it: %s", path, strerror(errno));
    close(descriptor);
    return written;
}

bool folder_edit_add_default_world(folder_edit *edit, const char *folder, problem *why) {
    bool added = true;
    for (size_t i = 0; added && i < default_world_file_count; i++) {
        char *path = folder_join(folder, default_world_files[i].name);
        added = access(path, F_OK) == 0 || folder_edit_add_file(edit, path, default_world_files[i].bytes, why);
        free(path);
    }
    return added;
}

void folder_edit_end(folder_edit *edit, bool keep) {
    for (size_t i = edit->added.count; !keep && i > 0; i--) {
        remove(edit->added.items[i - 1]);
    }
    path_list_free(&edit->added);
}
