/* As many datagrams as one system call moves. */
#ifndef DATAGRAM_TRAY_H
#define DATAGRAM_TRAY_H

#include <netinet/in.h>
#include <stdint.h>
#include <sys/socket.h>

#define TRAY_DATAGRAMS 32
#define TRAY_DATAGRAM_BYTES 1536 /* More than either end may send. A longer one is dropped. */

typedef struct datagram_tray {
    struct datagram_tray *next;
    unsigned count;
    struct mmsghdr headers[TRAY_DATAGRAMS];
    struct iovec parts[TRAY_DATAGRAMS];
    struct sockaddr_in addresses[TRAY_DATAGRAMS];
    uint8_t bytes[TRAY_DATAGRAMS][TRAY_DATAGRAM_BYTES];
} datagram_tray;

datagram_tray *datagram_tray_create(void); /* For the caller to free. */
void datagram_tray_receive(datagram_tray *tray, int socket);
void datagram_tray_send(datagram_tray *tray, int socket); /* Leaves it empty. */

#endif
