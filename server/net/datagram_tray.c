#include "datagram_tray.h"

#include <errno.h>

#include "support/memory.h"

datagram_tray *datagram_tray_create(void) {
    datagram_tray *tray = memory_zeroed(1, sizeof *tray);
    for (size_t i = 0; i < TRAY_DATAGRAMS; i++) {
        tray->parts[i] = (struct iovec){tray->bytes[i], TRAY_DATAGRAM_BYTES};
        tray->headers[i].msg_hdr = (struct msghdr){.msg_name = &tray->addresses[i],
                                                   .msg_namelen = sizeof tray->addresses[i],
                                                   .msg_iov = &tray->parts[i],
                                                   .msg_iovlen = 1};
    }
    return tray;
}

void datagram_tray_receive(datagram_tray *tray, int socket) {
    const int count = recvmmsg(socket, tray->headers, TRAY_DATAGRAMS, MSG_DONTWAIT, NULL);
    tray->count = count > 0 ? (unsigned)count : 0;
}

/* One that the kernel refuses is lost, as on any network, and holds up no other. */
void datagram_tray_send(datagram_tray *tray, int socket) {
    for (unsigned done = 0; done < tray->count;) {
        const int sent = sendmmsg(socket, tray->headers + done, tray->count - done, MSG_NOSIGNAL);
        done += sent > 0 ? (unsigned)sent : errno != EINTR;
    }
    tray->count = 0;
}
