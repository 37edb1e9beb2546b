/* A real client of a server_process, over UDP, that builds crates and remembers which were confirmed. */
#ifndef GUEST_H
#define GUEST_H

#include "server_process.h"
#include "support/id_map.h"
#include "support/memory.h"
#include "terrane/client.h"

typedef struct {
    terrane_client *client;
    size_t asked, answered;
    id_list built;
} guest;

void guest_connect(guest *visitor, const server_process *server, const char *account); /* Never reconnects. */
void guest_join(guest *visitor, const server_process *server, const char *account);    /* And waits until it plays. */
void guest_connect_by_token(guest *visitor, const server_process *server, const char *issued);
void guest_leave(guest *visitor);

void guest_update(guest *visitor); /* Waits up to a millisecond for packets. */
void guest_wait_until(guest *visitor, terrane_state state);
void guest_expect_refusal(const server_process *server, const char *issued, terrane_reason reason, const char *words);

void guest_build(guest *visitor);                /* Beside itself. */
terrane_id guest_build_and_wait(guest *visitor); /* Expects it to be confirmed. */

#endif
