#include "udp_floor.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <terrane/move.h>
#include <time.h>
#include <unistd.h>

#include "datagram_tray.h"
#include "process.h"
#include "support/memory.h"
#include "testing.h"

#define SLICES_PER_TICK 10
#define SLICE_US (TERRANE_TICK_US / SLICES_PER_TICK)
#define SERVER_BUFFER_BYTES (8 << 20)

typedef struct {
    int socket;
    struct sockaddr_in address;
} endpoint;

static endpoint open_endpoint(void) {
    endpoint end = {socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0),
                    {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof end.address;
    assert_int_equal(bind(end.socket, (struct sockaddr *)&end.address, size), 0);
    assert_int_equal(getsockname(end.socket, (struct sockaddr *)&end.address, &size), 0);
    return end;
}

/* Carries the fraction over to the next call. */
static int take_whole(double *owed, double more) {
    const int whole = (int)(*owed + more);
    *owed += more - whole;
    return whole;
}

static void await_slice(int64_t start_us, size_t slice) {
    const int64_t wait_us = start_us + (int64_t)slice * SLICE_US - process_now_us();
    if (wait_us > 0) {
        process_pause_us(wait_us);
    }
}

static _Noreturn void play_clients(const endpoint *clients, size_t count, const endpoint *server, udp_flow up) {
    uint8_t bytes[TRAY_DATAGRAM_BYTES] = {0};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    double owed = 0;
    const int64_t start_us = process_now_us();
    for (size_t slice = 0;; slice++) {
        await_slice(start_us, slice);
        for (size_t i = slice % SLICES_PER_TICK; i < count; i += SLICES_PER_TICK) {
            while (recv(clients[i].socket, bytes, sizeof bytes, 0) > 0) {
            }
            for (int left = take_whole(&owed, up.datagrams); left > 0; left--) {
                sendto(clients[i].socket, bytes, up.bytes, 0, (const struct sockaddr *)&server->address,
                       sizeof server->address);
            }
        }
    }
}

static void send_tick(datagram_tray *out, const endpoint *server, const endpoint *clients, size_t count,
                      udp_flow down) {
    double owed = 0;
    for (size_t i = 0; i < count; i++) {
        for (int left = take_whole(&owed, down.datagrams); left > 0; left--) {
            out->addresses[out->count] = clients[i].address;
            out->parts[out->count].iov_len = down.bytes;
            if (++out->count == TRAY_DATAGRAMS) {
                datagram_tray_send(out, server->socket);
            }
        }
    }
    datagram_tray_send(out, server->socket);
}

static double cpu_us(void) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e6 + (double)used.tv_nsec / 1e3;
}

static double serve(const endpoint *server, const endpoint *clients, size_t count, udp_flow down, size_t ticks) {
    datagram_tray *in = datagram_tray_create(), *out = datagram_tray_create();
    size_t received = 0;
    const double start_cpu_us = cpu_us();
    const int64_t start_us = process_now_us();
    for (size_t slice = 0; slice < ticks * SLICES_PER_TICK; slice++) {
        await_slice(start_us, slice);
        do {
            datagram_tray_receive(in, server->socket);
            received += in->count;
        } while (in->count == TRAY_DATAGRAMS);
        if (slice % SLICES_PER_TICK == 0) {
            send_tick(out, server, clients, count, down);
        }
    }
    const double used_us = cpu_us() - start_cpu_us;
    assert_true(received >= count * ticks);
    free(in);
    free(out);
    return used_us / (double)(count * ticks);
}

double udp_floor_measure(size_t clients, udp_flow down, udp_flow up, int seconds) {
    failure why = {0};
    assert_true(process_allow_sockets(clients, &why));
    const endpoint server = open_endpoint();
    setsockopt(server.socket, SOL_SOCKET, SO_RCVBUF, &(int){SERVER_BUFFER_BYTES}, sizeof(int));
    setsockopt(server.socket, SOL_SOCKET, SO_SNDBUF, &(int){SERVER_BUFFER_BYTES}, sizeof(int));
    endpoint *ends = memory_zeroed(clients, sizeof *ends);
    for (size_t i = 0; i < clients; i++) {
        ends[i] = open_endpoint();
    }
    const pid_t players = fork();
    assert_true(players >= 0);
    if (players == 0) {
        play_clients(ends, clients, &server, up);
    }
    const double cost_us = serve(&server, ends, clients, down, (size_t)seconds * TERRANE_TICK_HZ);
    kill(players, SIGKILL);
    waitpid(players, NULL, 0);
    for (size_t i = 0; i < clients; i++) {
        close(ends[i].socket);
    }
    close(server.socket);
    free(ends);
    return cost_us;
}
