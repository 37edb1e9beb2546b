#include "datagram_sender.h"

#include <stdbool.h>
#include <uv.h>

#include "support/memory.h"

#define MAX_QUEUED_TRAYS 256

struct datagram_sender {
    int socket;
    uv_thread_t thread;
    bool has_thread;
    uv_mutex_t lock; /* Guards the rest. */
    uv_cond_t changed;
    datagram_tray *first, *last; /* The first stays queued while it is being sent. */
    size_t queued;
    datagram_tray *spare;
    bool stopping;
};

datagram_sender *datagram_sender_create(int socket) {
    datagram_sender *sender = memory_zeroed(1, sizeof *sender);
    sender->socket = socket;
    if (uv_mutex_init(&sender->lock) != 0 || uv_cond_init(&sender->changed) != 0) {
        abort();
    }
    return sender;
}

static void send_queued(void *context) {
    datagram_sender *sender = context;
    uv_mutex_lock(&sender->lock);
    while (sender->first != NULL || !sender->stopping) {
        datagram_tray *tray = sender->first;
        if (tray == NULL) {
            uv_cond_wait(&sender->changed, &sender->lock);
            continue;
        }
        uv_mutex_unlock(&sender->lock);
        datagram_tray_send(tray, sender->socket);
        uv_mutex_lock(&sender->lock);
        sender->first = tray->next;
        sender->queued--;
        tray->next = sender->spare;
        sender->spare = tray;
        uv_cond_signal(&sender->changed);
    }
    uv_mutex_unlock(&sender->lock);
}

void datagram_sender_trim(datagram_sender *sender) {
    uv_mutex_lock(&sender->lock);
    while (sender->spare != NULL) {
        datagram_tray *tray = sender->spare;
        sender->spare = tray->next;
        free(tray);
    }
    uv_mutex_unlock(&sender->lock);
}

void datagram_sender_destroy(datagram_sender *sender) {
    uv_mutex_lock(&sender->lock);
    sender->stopping = true;
    uv_cond_signal(&sender->changed);
    uv_mutex_unlock(&sender->lock);
    if (sender->has_thread) {
        uv_thread_join(&sender->thread);
    }
    datagram_sender_trim(sender);
    uv_cond_destroy(&sender->changed);
    uv_mutex_destroy(&sender->lock);
    free(sender);
}

static bool start_thread(datagram_sender *sender) {
    sender->has_thread = sender->has_thread || uv_thread_create(&sender->thread, send_queued, sender) == 0;
    return sender->has_thread;
}

datagram_tray *datagram_sender_exchange(datagram_sender *sender, datagram_tray *filled) {
    if (filled->count == 0) {
        return filled;
    }
    uv_mutex_lock(&sender->lock);
    if (sender->queued == 0 && (filled->count < TRAY_DATAGRAMS || !start_thread(sender))) {
        uv_mutex_unlock(&sender->lock);
        datagram_tray_send(filled, sender->socket);
        return filled;
    }
    while (sender->queued == MAX_QUEUED_TRAYS) {
        uv_cond_wait(&sender->changed, &sender->lock);
    }
    filled->next = NULL;
    *(sender->queued++ > 0 ? &sender->last->next : &sender->first) = filled;
    sender->last = filled;
    datagram_tray *empty = sender->spare;
    sender->spare = empty != NULL ? empty->next : NULL;
    uv_mutex_unlock(&sender->lock);
    uv_cond_signal(&sender->changed);
    return empty != NULL ? empty : datagram_tray_create();
}
