/* A client whose connection can be cut without a word to the server, as by a pulled plug. */
#ifndef CABLE_H
#define CABLE_H

#include "client/link.h"

typedef struct {
    const char *address; /* Borrowed. */
    client_link udp;
    bool is_cut; /* Until the client has noticed. */
} cable;

/* As terrane_client_create. `line` must stay where it is for as long as the client lives. */
terrane_status cable_create_client(cable *line, const terrane_client_def *def, terrane_client **client_out);

/* What has not been read yet is lost. The client finds out at its next update, and dials again. */
terrane_status cable_cut(cable *line);

#endif
