/* The actions that have no reply yet, kept as they were encoded so that they can be sent again. */
#ifndef CLIENT_REQUESTS_H
#define CLIENT_REQUESTS_H

#include "terrane/client.h"
#include "wire/message.h"

typedef struct {
    uint32_t number;
    buffer message;
} open_request;

/* All zero is empty. */
typedef struct {
    open_request items[TERRANE_MAX_PENDING_REQUESTS]; /* Oldest first. */
    size_t count;
    uint32_t last_number;
} request_list;

/* Checks the action, and adds it as the last item. Fails as terrane_client_act does. */
terrane_status requests_add(request_list *requests, const terrane_action *action, int64_t view_time);
bool requests_remove(request_list *requests, uint32_t number); /* False if it is not open. */
void requests_free(request_list *requests);

#endif
