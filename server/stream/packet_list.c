#include "packet_list.h"

buffer packet_copy(const buffer *packet) {
    return (buffer){.data = memory_copy(packet->data, packet->size), .size = packet->size, .capacity = packet->size};
}

void packet_list_free(packet_list *packets) {
    for (size_t i = 0; i < packets->count; i++) {
        buffer_free(&packets->items[i]);
    }
    array_free(packets);
}
