/* Compares a real client's mirror with what the admin socket says of the same cells. */
#ifndef ADMIN_VIEW_H
#define ADMIN_VIEW_H

#include "server_process.h"
#include "terrane/client.h"

typedef struct {
    char text[256]; /* Empty if there is none. */
} view_difference;

/* The first difference in ids, kinds, places, rotations or props. A prop with a rate may be two seconds off. */
view_difference admin_view_compare(server_process *server, const terrane_client *client);

#endif
