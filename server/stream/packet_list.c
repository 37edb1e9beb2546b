#include "packet_list.h"

#include "wire/message.h"

buffer packet_copy(const buffer *packet) {
    return (buffer){.data = memory_copy(packet->data, packet->size), .size = packet->size, .capacity = packet->size};
}

buffer packet_of_ground(const terrane_ground *ground) {
    buffer roomy = {0};
    wire_encode_ground(&roomy, ground);
    const buffer exact = packet_copy(&roomy);
    buffer_free(&roomy);
    return exact;
}

void packet_list_free(packet_list *packets) {
    for (size_t i = 0; i < packets->count; i++) {
        buffer_free(&packets->items[i]);
    }
    array_free(packets);
}
