#include "cable.h"

#include <sys/random.h>

static void cable_connect(void *context) {
    const cable *line = context;
    line->udp.connect(line->udp.context);
}

static void cable_send(void *context, wire_channel channel, slice message) {
    const cable *line = context;
    if (!line->is_cut) {
        line->udp.send(line->udp.context, channel, message);
    }
}

static bool cable_receive(void *context, link_event *event_out) {
    cable *line = context;
    if (!line->is_cut) {
        return line->udp.receive(line->udp.context, event_out);
    }
    line->is_cut = false;
    *event_out = (link_event){.type = LINK_CLOSED};
    return true;
}

static void cable_disconnect(void *context) {
    const cable *line = context;
    line->udp.disconnect(line->udp.context);
}

static bool cable_aim(void *context, const char *address) {
    const cable *line = context;
    return line->udp.aim(line->udp.context, address);
}

static void cable_swap(void *context) {
    const cable *line = context;
    line->udp.swap(line->udp.context);
}

static void cable_destroy(void *context) {
    const cable *line = context;
    line->udp.destroy(line->udp.context);
}

terrane_status cable_create_client(cable *line, const terrane_client_def *def, terrane_client **client_out) {
    *line = (cable){.address = def->address};
    terrane_status status = enet_link_create(def->address, &line->udp);
    if (status != TERRANE_OK) {
        return status;
    }
    uint32_t instance = 0;
    if (getentropy(&instance, sizeof instance) != 0) {
        instance = (uint32_t)terrane_now_us();
    }
    const client_link network = {.context = line,
                                 .connect = cable_connect,
                                 .send = cable_send,
                                 .receive = cable_receive,
                                 .disconnect = cable_disconnect,
                                 .destroy = cable_destroy,
                                 .aim = cable_aim,
                                 .swap = cable_swap};
    status = client_create_on_link(def, network, instance, client_out);
    if (status != TERRANE_OK) {
        cable_destroy(line);
    }
    return status;
}

terrane_status cable_cut(cable *line) {
    client_link fresh;
    const terrane_status status = enet_link_create(line->address, &fresh);
    if (status == TERRANE_OK) {
        cable_destroy(line);
        line->udp = fresh;
        line->is_cut = true;
    }
    return status;
}
