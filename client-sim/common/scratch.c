#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_OPEN_FOLDERS 8

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    (void)type;
    (void)place;
    remove(path);
    return 0;
}

static _Noreturn void keep(const char *path, int lifeline) {
    char byte;
    while (read(lifeline, &byte, 1) < 0 && errno == EINTR) {
    }
    nftw(path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    _exit(EXIT_SUCCESS);
}

static bool start_keeper(scratch *folder) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    const pid_t keeper = fork();
    if (keeper == 0) {
        setsid(); /* Out of reach of Ctrl-C, and of whatever else ends the whole process group. */
        close(ends[1]);
        keep(folder->path, ends[0]);
    }
    close(ends[0]);
    if (keeper < 0) {
        close(ends[1]);
        return false;
    }
    folder->keeper = keeper;
    folder->lifeline = ends[1];
    return true;
}

bool scratch_create(scratch *folder, failure *why) {
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent) {
        parent = "/tmp";
    }
    snprintf(folder->path, sizeof folder->path, "%s/terrane-sim-XXXXXX", parent);
    if (!mkdtemp(folder->path)) {
        return fail_with(why, "cannot make a temporary folder in %s: %s; set TMPDIR", parent, strerror(errno));
    }
    if (!start_keeper(folder)) {
        fail_with(why, "cannot start a process: %s", strerror(errno));
        rmdir(folder->path);
        return false;
    }
    return true;
}

void scratch_remove(scratch *folder) {
    if (folder->keeper > 0) {
        close(folder->lifeline);
        waitpid(folder->keeper, NULL, 0);
        folder->keeper = 0;
    }
}
