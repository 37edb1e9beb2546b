#include "data_draft.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/memory.h"

static bool counts_as_content(const char *name) {
    static const char *const ignored[] = {".", "..", "lost+found", DATA_DRAFT_NAME};
    for (size_t i = 0; i < COUNT_OF(ignored); i++) {
        if (strcmp(name, ignored[i]) == 0) {
            return false;
        }
    }
    return true;
}

static bool check_empty(const char *path, problem *why) {
    DIR *listing = opendir(path);
    if (listing == NULL) {
        return errno == ENOENT || problem_set(why, "cannot use '%s' as a folder: %s", path, strerror(errno));
    }
    const struct dirent *entry = readdir(listing);
    while (entry != NULL && !counts_as_content(entry->d_name)) {
        entry = readdir(listing);
    }
    const bool empty = entry == NULL;
    closedir(listing);
    return empty || problem_set(why, "the folder '%s' is not empty; give a new or an empty one", path);
}

static void clear_work(const data_draft *draft) {
    unlinkat(draft->work.descriptor, DATA_FILE_NAME, 0);
    unlinkat(draft->work.descriptor, DATA_LOCK_NAME, 0);
}

bool data_draft_open(data_draft *draft, const char *path, problem *why) {
    *draft = (data_draft){.folder.descriptor = -1, .work.descriptor = -1, .is_new = access(path, F_OK) != 0};
    /* Before the lock for the clearer message, and after it for the sure answer. */
    if (!check_empty(path, why) || !data_folder_open(&draft->folder, path, why) || !check_empty(path, why) ||
        !data_folder_open(&draft->work, data_folder_join(&draft->folder, DATA_DRAFT_NAME).text, why)) {
        return false;
    }
    clear_work(draft);
    return true;
}

bool data_draft_finish(data_draft *draft, problem *why) {
    if (renameat(draft->work.descriptor, DATA_FILE_NAME, draft->folder.descriptor, DATA_FILE_NAME) == 0 &&
        fsync(draft->folder.descriptor) == 0) {
        return true;
    }
    problem_set(why, "cannot finish the data file in '%s': %s", draft->folder.path, strerror(errno));
    unlinkat(draft->folder.descriptor, DATA_FILE_NAME, 0);
    return false;
}

void data_draft_close(data_draft *draft) {
    if (draft->work.descriptor >= 0) {
        clear_work(draft);
        rmdir(draft->work.path);
        if (draft->is_new) {
            rmdir(draft->folder.path); /* Fails, as it should, if the data file is there. */
        }
    }
    data_folder_close(&draft->work);
    data_folder_close(&draft->folder);
}
