#include "fake_network.h"

#include <assert.h>
#include <sys/queue.h>
#include <xxhash.h>

#include "access/cipher.h"
#include "support/memory.h"
#include "testing.h"

#define HEADER_BYTES 44 /* IP, UDP and ENet, for each datagram. */

typedef struct connection connection;

typedef struct parcel {
    TAILQ_ENTRY(parcel) in_queue;
    connection *over;
    int64_t due_us;
    link_event_type type;
    wire_channel channel;
    uint32_t code;
    buffer data;
} parcel;

typedef TAILQ_HEAD(parcel_queue, parcel) parcel_queue; /* By the time at which each is due. */

#define BLOCK_CONNECTIONS 64

typedef enum { TO_SERVER, TO_CLIENT } direction;

struct connection {
    fake_line *line;
    transport_peer peer;
    bool server_open, severed;
    int64_t last_due_us[2][WIRE_CHANNELS];
    size_t unacknowledged[WIRE_CHANNELS];
};

struct fake_line {
    fake_network *network;
    fake_line_faults faults;
    connection *current;   /* NULL while the client has none. */
    int64_t busy_until_us; /* With what the server has sent. */
    parcel_queue to_client;
    parcel *taken;
    fake_line_tap *tap;
    void *tap_context;
};

struct fake_network {
    testing_random random;
    int64_t now_us;
    uint64_t digest;
    parcel_queue to_server;
    parcel *taken;
    ARRAY(fake_line *) lines;
    ARRAY(connection *) connections; /* In blocks: libFuzzer looks for leaks after each run that keeps an allocation. */
    size_t connection_count;
    connection *by_peer[TRANSPORT_MAX_PEERS];
};

static void parcel_free(parcel *item) {
    if (item) {
        buffer_free(&item->data);
        free(item);
    }
}

static void queue_clear(parcel_queue *queue) {
    for (parcel *item = TAILQ_FIRST(queue), *next; item; item = next) {
        next = TAILQ_NEXT(item, in_queue);
        parcel_free(item);
    }
    TAILQ_INIT(queue);
}

/* The parcel lasts in `taken` until the next call. */
static parcel *queue_take(parcel_queue *queue, int64_t now_us, parcel **taken) {
    parcel_free(*taken);
    parcel *first = TAILQ_FIRST(queue);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not see that TAILQ_REMOVE changes the head. */
    *taken = first && first->due_us <= now_us ? first : NULL;
    if (*taken) {
        TAILQ_REMOVE(queue, first, in_queue);
    }
    return *taken;
}

static parcel *post(connection *over, direction way, link_event_type type, int64_t due_us) {
    parcel_queue *queue = way == TO_SERVER ? &over->line->network->to_server : &over->line->to_client;
    parcel *item = memory_zeroed(1, sizeof(*item));
    *item = (parcel){.over = over, .type = type, .due_us = due_us};
    parcel *before = TAILQ_LAST(queue, parcel_queue);
    while (before && before->due_us > due_us) {
        before = TAILQ_PREV(before, parcel_queue, in_queue);
    }
    if (before) {
        TAILQ_INSERT_AFTER(queue, before, item, in_queue);
    } else {
        TAILQ_INSERT_HEAD(queue, item, in_queue);
    }
    return item;
}

/* A connect or a close, which no packet overtakes and which overtakes no reliable one. */
static parcel *post_signal(connection *over, direction way, link_event_type type) {
    int64_t due_us = over->line->network->now_us + over->line->faults.delay_us;
    for (int channel = 0; channel < WIRE_CHANNELS; channel++) {
        due_us = over->last_due_us[way][channel] > due_us ? over->last_due_us[way][channel] : due_us;
    }
    for (int channel = 0; channel < WIRE_CHANNELS; channel++) {
        over->last_due_us[way][channel] = due_us;
    }
    return post(over, way, type, due_us);
}

/* When the packet's last bit has left. */
static int64_t take_turn(fake_line *line, direction way, size_t size) {
    const int64_t now_us = line->network->now_us;
    if (way == TO_SERVER || line->faults.bits_per_s == 0) {
        return now_us;
    }
    const int64_t bits = 8 * (int64_t)(size + (size / WIRE_MTU_BYTES + 1) * HEADER_BYTES);
    line->busy_until_us = line->busy_until_us > now_us ? line->busy_until_us : now_us;
    line->busy_until_us += bits * 1000000 / line->faults.bits_per_s;
    return line->busy_until_us;
}

static void post_copy(connection *over, direction way, wire_channel channel, slice data) {
    fake_network *network = over->line->network;
    const fake_line_faults faults = over->line->faults;
    int64_t due_us = take_turn(over->line, way, data.size) + faults.delay_us +
                     testing_between(&network->random, 0, faults.jitter_us);
    const bool lost = testing_chance(&network->random, faults.loss_percent);
    if (lost && channel == WIRE_MOVEMENT) {
        return;
    }
    due_us += lost ? 2 * (faults.delay_us + faults.jitter_us) : 0;
    due_us = over->last_due_us[way][channel] > due_us ? over->last_due_us[way][channel] : due_us;
    if (channel != WIRE_MOVEMENT) {
        over->last_due_us[way][channel] = due_us;
    }
    parcel *item = post(over, way, LINK_PACKET, due_us);
    item->channel = channel;
    buffer_append(&item->data, data.data, data.size);
}

static void post_packet(connection *over, direction way, wire_channel channel, slice data) {
    fake_network *network = over->line->network;
    network->digest = XXH64(data.data, data.size, network->digest + (uint64_t)network->now_us);
    post_copy(over, way, channel, data);
    if (channel == WIRE_MOVEMENT && testing_chance(&network->random, over->line->faults.duplicate_percent)) {
        post_copy(over, way, channel, data);
    }
}

fake_network *fake_network_create(uint64_t seed) {
    fake_network *network = memory_zeroed(1, sizeof(*network));
    network->random.state = seed;
    TAILQ_INIT(&network->to_server);
    return network;
}

void fake_network_destroy(fake_network *network) {
    queue_clear(&network->to_server);
    parcel_free(network->taken);
    for (size_t i = 0; i < network->lines.count; i++) {
        queue_clear(&network->lines.items[i]->to_client);
        parcel_free(network->lines.items[i]->taken);
        free(network->lines.items[i]);
    }
    for (size_t i = 0; i < network->connections.count; i++) {
        free(network->connections.items[i]);
    }
    array_free(&network->lines);
    array_free(&network->connections);
    free(network);
}

void fake_network_set_time(fake_network *network, int64_t now_us) {
    network->now_us = now_us;
}

uint64_t fake_network_digest(const fake_network *network) {
    return network->digest;
}

/* The server's end */

static void accept_connection(fake_network *network, connection *over) {
    over->peer = 0;
    while (network->by_peer[over->peer]) {
        over->peer++;
        assert(over->peer < TRANSPORT_MAX_PEERS);
    }
    network->by_peer[over->peer] = over;
    over->server_open = true;
    post_signal(over, TO_CLIENT, LINK_CONNECTED);
}

static void forget_connection(fake_network *network, connection *over) {
    network->by_peer[over->peer] = NULL;
    over->server_open = false;
}

static bool server_receive(void *context, transport_event *event_out) {
    fake_network *network = context;
    for (const parcel *item; (item = queue_take(&network->to_server, network->now_us, &network->taken));) {
        connection *over = item->over;
        if (item->type == LINK_CONNECTED && over->line->current == over && !over->severed) {
            accept_connection(network, over);
            *event_out = (transport_event){.type = TRANSPORT_CONNECTED, .peer = over->peer};
            return true;
        }
        if (item->type == LINK_PACKET && over->server_open && !over->severed) {
            *event_out =
                (transport_event){TRANSPORT_PACKET, over->peer, (uint8_t)item->channel, buffer_slice(&item->data)};
            return true;
        }
        if (item->type == LINK_CLOSED && over->server_open) {
            forget_connection(network, over);
            *event_out = (transport_event){.type = TRANSPORT_CLOSED, .peer = over->peer};
            return true;
        }
    }
    return false;
}

/* After a crash the server is taken apart, and what it says then goes nowhere. */
static void server_send(void *context, transport_peer peer, uint8_t channel, slice data) {
    connection *over = ((fake_network *)context)->by_peer[peer];
    if (!over || over->severed) {
        return;
    }
    if (over->line->tap) {
        over->line->tap(over->line->tap_context, (wire_channel)channel, data);
    }
    assert(data.size <=
           CIPHER_OVERHEAD_BYTES + (channel == WIRE_MOVEMENT ? WIRE_MAX_SNAPSHOT_BYTES : WIRE_MAX_SERVER_BYTES));
    over->unacknowledged[channel] += channel == WIRE_MOVEMENT ? 0 : data.size;
    post_packet(over, TO_CLIENT, (wire_channel)channel, data);
}

static void server_flush(void *context) {
    (void)context;
}

static void server_flush_peer(void *context, transport_peer peer) {
    (void)context, (void)peer;
}

static void server_prefetch(void *context, transport_peer peer, int depth) {
    (void)context, (void)peer, (void)depth;
}

static size_t server_unacknowledged(void *context, transport_peer peer, uint8_t channel) {
    const connection *over = ((fake_network *)context)->by_peer[peer];
    return over ? over->unacknowledged[channel] : 0;
}

/* The fake's acknowledgements take no time to come back. */
static uint32_t server_round_trip_ms(void *context, transport_peer peer) {
    const connection *over = ((fake_network *)context)->by_peer[peer];
    return over ? (uint32_t)((over->line->faults.delay_us + over->line->faults.jitter_us) / 1000) : 0;
}

static void server_close(void *context, transport_peer peer, uint32_t code) {
    fake_network *network = context;
    connection *over = network->by_peer[peer];
    if (over) {
        forget_connection(network, over);
        post_signal(over, TO_CLIENT, LINK_CLOSED)->code = code;
    }
}

transport fake_network_transport(fake_network *network) {
    return (transport){.context = network,
                       .receive = server_receive,
                       .send = server_send,
                       .flush = server_flush,
                       .flush_peer = server_flush_peer,
                       .prefetch = server_prefetch,
                       .unacknowledged = server_unacknowledged,
                       .round_trip_ms = server_round_trip_ms,
                       .close = server_close};
}

static void sever(connection *over) {
    over->severed = true;
    post(over, TO_SERVER, LINK_CLOSED, over->line->network->now_us);
    post(over, TO_CLIENT, LINK_CLOSED, over->line->network->now_us);
}

void fake_network_crash(fake_network *network) {
    for (size_t peer = 0; peer < TRANSPORT_MAX_PEERS; peer++) {
        connection *over = network->by_peer[peer];
        if (over) {
            sever(over);
            forget_connection(network, over);
        }
    }
}

/* A client's end */

static void client_connect(void *context) {
    fake_line *line = context;
    fake_network *network = line->network;
    const size_t number = network->connection_count++;
    if (number % BLOCK_CONNECTIONS == 0) {
        array_push(&network->connections, memory_zeroed(BLOCK_CONNECTIONS, sizeof(connection)));
    }
    line->current = &network->connections.items[number / BLOCK_CONNECTIONS][number % BLOCK_CONNECTIONS];
    line->current->line = line;
    post_signal(line->current, TO_SERVER, LINK_CONNECTED);
}

static void client_send(void *context, wire_channel channel, slice packet) {
    fake_line *line = context;
    assert(line->current);
    post_packet(line->current, TO_SERVER, channel, packet);
}

static bool client_receive(void *context, link_event *event_out) {
    fake_line *line = context;
    for (const parcel *item; (item = queue_take(&line->to_client, line->network->now_us, &line->taken));) {
        connection *over = item->over;
        if (over != line->current || (over->severed && item->type != LINK_CLOSED)) {
            continue;
        }
        if (item->type == LINK_CLOSED) {
            line->current = NULL;
        }
        over->unacknowledged[item->channel] -= item->channel == WIRE_MOVEMENT ? 0 : item->data.size;
        *event_out = (link_event){
            .type = item->type, .packet = buffer_slice(&item->data), .code = item->code, .channel = item->channel};
        return true;
    }
    return false;
}

static void client_disconnect(void *context) {
    fake_line *line = context;
    if (line->current) {
        post_signal(line->current, TO_SERVER, LINK_CLOSED);
        line->current = NULL;
    }
}

void fake_network_random(fake_network *network, uint8_t *out, size_t size) {
    for (size_t i = 0; i < size; i++) {
        out[i] = (uint8_t)testing_next(&network->random);
    }
}

static void client_random(void *context, uint8_t *out, size_t size) {
    fake_network_random(((fake_line *)context)->network, out, size);
}

fake_line *fake_network_add_line(fake_network *network) {
    fake_line *line = memory_zeroed(1, sizeof(*line));
    line->network = network;
    TAILQ_INIT(&line->to_client);
    array_push(&network->lines, line);
    return line;
}

client_link fake_line_link(fake_line *line) {
    return (client_link){.context = line,
                         .connect = client_connect,
                         .send = client_send,
                         .receive = client_receive,
                         .disconnect = client_disconnect,
                         .random = client_random};
}

void fake_line_set_faults(fake_line *line, fake_line_faults faults) {
    line->faults = faults;
}

void fake_line_cut(fake_line *line) {
    if (line->current) {
        sever(line->current);
    }
}

size_t fake_line_unacknowledged(const fake_line *line) {
    const connection *over = line->current;
    return over ? over->unacknowledged[WIRE_CONTROL] + over->unacknowledged[WIRE_TERRAIN] : 0;
}

void fake_line_set_tap(fake_line *line, fake_line_tap *tap, void *context) {
    line->tap = tap;
    line->tap_context = context;
}
