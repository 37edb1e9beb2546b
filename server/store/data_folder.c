#include "data_folder.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/memory.h"

#define FOLDER_MODE 0770
#define MAX_FOLDER_BYTES (PATH_MAX - NAME_MAX - 2) /* Leaves room for a slash and any file's name. */

/* Whose it is and who we are is what the operator of a container needs to know. */
static bool refuse_access(problem *why, const char *what, const char *path, int error) {
    struct stat status;
    if (error != EACCES || stat(path, &status) != 0) {
        return problem_set(why, "%s '%s' is not writable: %s", what, path, strerror(error));
    }
    return problem_set(why,
                       "%s '%s' is not writable: it belongs to uid %u with mode %03o, and the server runs as uid %u",
                       what, path, status.st_uid, status.st_mode & ACCESSPERMS, geteuid());
}

/* A new folder outlives a power cut only once the one that lists it is synced. One that we may not read cannot be. */
static void sync_parent(const char *parent) {
    const int descriptor = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

static bool make_folder(const char *path, problem *why) {
    if (access(path, F_OK) == 0) {
        return true;
    }
    char *copy = memory_copy_text(path);
    const char *parent = dirname(copy);
    bool made = strcmp(parent, path) == 0 || make_folder(parent, why);
    if (made && mkdir(path, FOLDER_MODE) == 0) {
        sync_parent(parent);
    } else if (made && errno == EACCES) {
        made = refuse_access(why, "cannot create the data folder, as", parent, errno);
    } else if (made && errno != EEXIST) {
        made = problem_set(why, "cannot create the data folder '%s': %s", path, strerror(errno));
    }
    free(copy);
    return made;
}

/* The lock is on the folder itself, so a second server has no file to create, and a crash leaves none behind. */
static bool lock_folder(data_folder *folder, problem *why) {
    folder->descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0 && errno == EACCES) {
        return refuse_access(why, "the data folder", folder->path, errno);
    }
    if (folder->descriptor < 0) {
        return problem_set(why, "cannot open the data folder '%s': %s", folder->path, strerror(errno));
    }
    if (flock(folder->descriptor, LOCK_EX | LOCK_NB) == 0) {
        return true;
    }
    if (errno == EWOULDBLOCK) {
        return problem_set(why, "the data folder '%s' is locked: another terrane-server is using it", folder->path);
    }
    return problem_set(why, "cannot lock the data folder '%s': %s", folder->path, strerror(errno));
}

static bool check_writable(const data_folder *folder, problem *why) {
    if (faccessat(AT_FDCWD, folder->path, W_OK | X_OK, AT_EACCESS) != 0) {
        return refuse_access(why, "the data folder", folder->path, errno);
    }
    const char *const names[] = {DATA_FILE_NAME, DATA_LOCK_NAME};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const data_path file = data_folder_join(folder, names[i]);
        if (faccessat(AT_FDCWD, file.text, R_OK | W_OK, AT_EACCESS) != 0 && errno != ENOENT) {
            return refuse_access(why, "the file", file.text, errno);
        }
    }
    return true;
}

static bool take_path(data_folder *folder, const char *path, problem *why) {
    *folder = (data_folder){.path = memory_copy_text(path), .descriptor = -1};
    return strlen(path) <= MAX_FOLDER_BYTES ||
           problem_set(why, "the data folder's path is longer than %d bytes", MAX_FOLDER_BYTES);
}

bool data_folder_open(data_folder *folder, const char *path, problem *why) {
    return take_path(folder, path, why) && make_folder(path, why) && lock_folder(folder, why) &&
           check_writable(folder, why);
}

bool data_folder_open_to_read(data_folder *folder, const char *path, bool *has_server_out, problem *why) {
    if (!take_path(folder, path, why)) {
        return false;
    }
    folder->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0) {
        return problem_set(why, "cannot open the data folder '%s': %s", path, strerror(errno));
    }
    *has_server_out = flock(folder->descriptor, LOCK_SH | LOCK_NB) != 0;
    return true;
}

void data_folder_close(data_folder *folder) {
    if (folder->descriptor >= 0) {
        close(folder->descriptor);
    }
    free(folder->path);
    *folder = (data_folder){.descriptor = -1};
}

data_path data_folder_join(const data_folder *folder, const char *name) {
    data_path joined;
    const int size = snprintf(joined.text, sizeof(joined.text), "%s/%s", folder->path, name);
    assert(0 < size && (size_t)size < sizeof(joined.text));
    return joined;
}
