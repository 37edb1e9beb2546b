#include "socket_file.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

bool socket_file_address(const char *path, struct sockaddr_un *address_out, problem *why) {
    const size_t size = strlen(path), max_size = sizeof address_out->sun_path - 1;
    *address_out = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (size == 0) {
        return problem_set(why, "the admin socket's path is empty");
    }
    if (size > max_size) {
        return problem_set(
            why, "the admin socket's path is too long (%zu bytes, at most %zu); give --admin a shorter one: %s", size,
            max_size, path);
    }
    memcpy(address_out->sun_path, path, size);
    return true;
}

static int open_socket(void) {
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

/* 0 if something listens there. */
static int try_connect(const struct sockaddr_un *address) {
    const int fd = open_socket();
    if (fd < 0) {
        return errno;
    }
    const int error = connect(fd, (const struct sockaddr *)address, sizeof *address) == 0 ? 0 : errno;
    close(fd);
    return error == EAGAIN ? 0 : error; /* EAGAIN: its backlog is full. */
}

static bool remove_if_stale(const struct sockaddr_un *address, problem *why) {
    const char *path = address->sun_path;
    struct stat found;
    if (lstat(path, &found) != 0) {
        return true; /* If it is not simply absent, bind says why. */
    }
    if (!S_ISSOCK(found.st_mode)) {
        return problem_set(why, "admin socket %s: a file that is not a socket is in the way", path);
    }
    int error = try_connect(address);
    if (error == 0) {
        return problem_set(why, "admin socket %s: in use by a running server", path);
    }
    if (error == ECONNREFUSED) {
        error = unlink(path) == 0 ? 0 : errno;
    }
    return error == 0 || problem_set(why, "admin socket %s: cannot replace it: %s", path, strerror(error));
}

/* Returns 0, or the error. Nobody can connect before listen, and by then the permissions are set. */
static int bind_and_listen(int fd, socket_file *file) {
    const char *path = file->address.sun_path;
    if (bind(fd, (const struct sockaddr *)&file->address, sizeof file->address) != 0) {
        return errno;
    }
    struct stat made;
    if (chmod(path, S_IRUSR | S_IWUSR) != 0 || lstat(path, &made) != 0 || listen(fd, SOMAXCONN) != 0) {
        const int error = errno;
        unlink(path);
        return error;
    }
    file->device = made.st_dev;
    file->inode = made.st_ino;
    return 0;
}

int socket_file_listen(const char *path, socket_file *file_out, problem *why) {
    if (!socket_file_address(path, &file_out->address, why) || !remove_if_stale(&file_out->address, why)) {
        return -1;
    }
    const int fd = open_socket();
    const int error = fd < 0 ? errno : bind_and_listen(fd, file_out);
    if (error == 0) {
        return fd;
    }
    if (fd >= 0) {
        close(fd);
    }
    problem_set(why, "admin socket %s: cannot create it: %s", path, strerror(error));
    return -1;
}

void socket_file_remove(const socket_file *file) {
    struct stat found;
    if (lstat(file->address.sun_path, &found) == 0 && found.st_dev == file->device && found.st_ino == file->inode) {
        unlink(file->address.sun_path);
    }
}
