/* The admin socket's file, made without libuv, which cuts a long path silently and reports a missing folder as a
 * matter of permissions. */
#ifndef SOCKET_FILE_H
#define SOCKET_FILE_H

#include <sys/types.h>
#include <sys/un.h>

#include "problem.h"

typedef struct {
    struct sockaddr_un address;
    dev_t device;
    ino_t inode;
} socket_file;

bool socket_file_address(const char *path, struct sockaddr_un *address_out, problem *why);

/* Returns a listening descriptor to which only this user can connect, or -1. */
int socket_file_listen(const char *path, socket_file *file_out, problem *why);

void socket_file_remove(const socket_file *file); /* Unless something else has taken its place. */

#endif
