#include "conversation.h"

#include <stdio.h>
#include <string.h>

#include "testing.h"

void conversation_add(conversation *talk, int step, bool from_client, wire_channel channel, slice packet) {
    utterance said = {step, from_client, channel, {0}};
    buffer_append(&said.packet, packet.data, packet.size);
    array_push(talk, said);
}

void conversation_write(const conversation *talk, const char *path) {
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    for (size_t i = 0; i < talk->count; i++) {
        const utterance *said = &talk->items[i];
        fprintf(file, "%d %s %d ", said->step, said->from_client ? "client" : "server", said->channel);
        for (size_t at = 0; at < said->packet.size; at++) {
            fprintf(file, "%02x", said->packet.data[at]);
        }
        fputc('\n', file);
    }
    assert_int_equal(fclose(file), 0);
}

conversation conversation_read(const char *path) {
    conversation talk = {0};
    char *text = testing_read_file(path), *rest = text;
    for (const char *step; (step = strtok_r(rest, " \n", &rest)) != NULL;) {
        const char *sender = strtok_r(rest, " ", &rest), *channel = strtok_r(rest, " ", &rest);
        utterance said = {
            (int)strtol(step, NULL, 10), strcmp(sender, "client") == 0, (wire_channel)strtol(channel, NULL, 10), {0}};
        for (const char *digits = strtok_r(rest, "\n", &rest); *digits != '\0'; digits += 2) {
            *buffer_extend(&said.packet, 1) = (uint8_t)strtol((char[]){digits[0], digits[1], '\0'}, NULL, 16);
        }
        array_push(&talk, said);
    }
    free(text);
    return talk;
}

void conversation_free(conversation *talk) {
    for (size_t i = 0; i < talk->count; i++) {
        buffer_free(&talk->items[i].packet);
    }
    array_free(talk);
}
