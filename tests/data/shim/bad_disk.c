/* A disk that a test steers with files in the server's working directory. */
#include <errno.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_set(const char *name) {
    return access(name, F_OK) == 0;
}

int fdatasync(int fildes) {
    while (is_set("syncs-hang")) {
        usleep(1000);
    }
    if (is_set("syncs-fail")) {
        errno = EIO;
        return -1;
    }
    return (int)syscall(SYS_fdatasync, fildes);
}

/* LMDB's copy, and nothing else in the server, writes whole pages with this. It is then in the middle of its read. */
ssize_t write(int fd, const void *buf, size_t n) {
    const bool is_copy = fd > STDERR_FILENO && n > 0 && n % 4096 == 0;
    if (is_copy && rmdir("copy-is-awaited") == 0) {
        while (is_set("copies-hang")) {
            usleep(1000);
        }
    }
    if (is_copy && is_set("copies-fail")) {
        errno = ENOSPC;
        return -1;
    }
    return syscall(SYS_write, fd, buf, n);
}
