/* Mutates one frame at a time, and keeps the others whole. In a frame that is MessagePack it mostly changes one item,
 * since a change to the bytes seldom leaves something that unpacks. In a text it often changes one number. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "fuzz.h"
#include "libfuzzer.h"
#include "wire/pack.h"

#define DIGITS "0123456789"
#define GROWTH_BYTES 64 /* What one mutation may add to a run of bytes. */

typedef struct {
    testing_random random;
    ARRAY(msgpack_object *) items;  /* Of the frame, each before its children. */
    ARRAY(msgpack_object) elements; /* These two hold what the changed item points to. */
    buffer bytes;
} mutation;

static size_t pick(testing_random *random, size_t count) {
    return (size_t)(testing_next(random) % count);
}

static void mutate_bytes(slice data, buffer *out) {
    buffer_append(out, data.data, data.size);
    memset(buffer_extend(out, GROWTH_BYTES), 0, GROWTH_BYTES);
    out->size = LLVMFuzzerMutate(out->data, data.size, out->size);
}

static void list_items(mutation *change, msgpack_object *item) {
    array_push(&change->items, item);
    for (size_t i = 0; item->type == MSGPACK_OBJECT_ARRAY && i < item->via.array.size; i++) {
        list_items(change, &item->via.array.ptr[i]);
    }
    for (size_t i = 0; item->type == MSGPACK_OBJECT_MAP && i < item->via.map.size; i++) {
        list_items(change, &item->via.map.ptr[i].key);
        list_items(change, &item->via.map.ptr[i].val);
    }
}

static msgpack_object integer_item(uint64_t bits) {
    return (msgpack_object){(int64_t)bits < 0 ? MSGPACK_OBJECT_NEGATIVE_INTEGER : MSGPACK_OBJECT_POSITIVE_INTEGER,
                            {.u64 = bits}};
}

/* A neighbour, one near a power of two, or libFuzzer's choice, which knows what the code compared it with. */
static uint64_t mutate_integer(testing_random *random, uint64_t bits) {
    const uint64_t nudge = (uint64_t)testing_between(random, -2, 2), power = UINT64_C(1) << pick(random, 64);
    switch (pick(random, 5)) {
    case 0:
        return bits + nudge;
    case 1:
        return power + nudge;
    case 2:
        return nudge - power;
    case 3:
        return bits ^ UINT64_C(1) << pick(random, 24);
    default:
        LLVMFuzzerMutate((uint8_t *)&bits, sizeof bits, sizeof bits);
        return bits;
    }
}

/* Compressed bytes follow their size, which must change with them. */
static void mutate_run(mutation *change, size_t index) {
    msgpack_object_bin *run = &change->items.items[index]->via.bin; /* A text has the same layout. */
    mutate_bytes((slice){(const uint8_t *)run->ptr, run->size}, &change->bytes);
    msgpack_object *before = change->items.items[index > 0 ? index - 1 : 0];
    if (before->type == MSGPACK_OBJECT_POSITIVE_INTEGER && before->via.u64 == run->size) {
        before->via.u64 = change->bytes.size;
    }
    *run = (msgpack_object_bin){(uint32_t)change->bytes.size, (const char *)change->bytes.data};
}

/* Drops or repeats one element. */
static void mutate_array(mutation *change, msgpack_object_array *array) {
    const size_t chosen = pick(&change->random, array->size + 1), copies = 2 * pick(&change->random, 2);
    for (size_t i = 0; i < array->size; i++) {
        for (size_t copy = 0; copy < (i == chosen ? copies : 1); copy++) {
            array_push(&change->elements, array->ptr[i]);
        }
    }
    if (chosen == array->size) {
        array_push(&change->elements, integer_item(0));
    }
    *array = (msgpack_object_array){(uint32_t)change->elements.count, change->elements.items};
}

/* An item of another type, or an earlier one of the frame unless that could hold the one that it replaces. */
static msgpack_object other_item(mutation *change) {
    const msgpack_object other = *change->items.items[pick(&change->random, change->items.count)];
    if (other.type != MSGPACK_OBJECT_ARRAY && other.type != MSGPACK_OBJECT_MAP && testing_chance(&change->random, 50)) {
        return other;
    }
    return (msgpack_object){.type = (msgpack_object_type)pick(&change->random, MSGPACK_OBJECT_MAP + 1)};
}

static void mutate_item(mutation *change, size_t index) {
    msgpack_object *item = change->items.items[index];
    switch (testing_chance(&change->random, 10) ? MSGPACK_OBJECT_NIL : item->type) {
    case MSGPACK_OBJECT_BOOLEAN:
        item->via.boolean = !item->via.boolean;
        break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        *item = integer_item(mutate_integer(&change->random, item->via.u64));
        break;
    case MSGPACK_OBJECT_FLOAT64:
        item->via.u64 = mutate_integer(&change->random, item->via.u64);
        break;
    case MSGPACK_OBJECT_STR:
    case MSGPACK_OBJECT_BIN:
        mutate_run(change, index);
        break;
    case MSGPACK_OBJECT_ARRAY:
        mutate_array(change, &item->via.array);
        break;
    default:
        *item = other_item(change);
    }
}

static int write_packed(void *out, const char *data, size_t size) {
    buffer_append(out, data, size);
    return 0;
}

/* Replaces the first number in a text from a random place on. False if there is none. */
static bool mutate_number(testing_random *random, slice data, buffer *out) {
    char *text = fuzz_text(data);
    char *start = strpbrk(text + pick(random, strlen(text) + 1), DIGITS);
    if (start != NULL) {
        while (start > text && strchr(DIGITS "-", start[-1]) != NULL) {
            start--;
        }
        char *end, number[48];
        const int64_t integer = (int64_t)mutate_integer(random, (uint64_t)strtoll(start, &end, 10));
        const int exponent = (int)testing_between(random, -330, 330);
        snprintf(number, sizeof number, testing_chance(random, 80) ? "%" PRId64 : "%" PRId64 "e%d", integer, exponent);
        buffer_append(out, text, (size_t)(start - text));
        buffer_append(out, number, strlen(number));
        buffer_append(out, end, data.size - (size_t)(end - text));
    }
    free(text);
    return out->size > 0;
}

static void mutate_data(testing_random *random, slice data, buffer *out) {
    unpacker reader = {0};
    msgpack_object root;
    if (testing_chance(random, 75) && unpack(&reader, data, &root)) {
        mutation change = {.random = {testing_next(random)}};
        list_items(&change, &root);
        mutate_item(&change, pick(random, change.items.count));
        msgpack_pack_object(&(msgpack_packer){out, write_packed}, root);
        array_free(&change.items);
        array_free(&change.elements);
        buffer_free(&change.bytes);
    } else if (!slice_is_text(data) || testing_chance(random, 60) || !mutate_number(random, data, out)) {
        mutate_bytes(data, out);
    }
    unpacker_free(&reader);
}

static void append_mutated(testing_random *random, frame old, buffer *input) {
    buffer data = {0};
    switch (pick(random, 16)) {
    case 0: /* Dropped. */
        break;
    case 1:
        frame_append(input, (uint8_t)testing_next(random), old.data);
        break;
    case 2:
        frame_append(input, old.tag, old.data);
        __attribute__((fallthrough));
    default:
        mutate_data(random, old.data, &data);
        frame_append(input, old.tag, buffer_slice(&data));
    }
    buffer_free(&data);
}

/* Splits an input around one of its frames. An input without any gives an empty frame. */
static frame pick_frame(testing_random *random, slice input, slice *before_out, slice *after_out) {
    frame chosen = {0}, next;
    *before_out = *after_out = (slice){0};
    size_t seen = 0;
    for (slice rest = input; frame_next(&rest, &next);) {
        if (pick(random, ++seen) == 0) {
            chosen = next;
            *before_out = (slice){input.data, (size_t)(next.data.data - input.data) - FRAME_HEADER_BYTES};
            *after_out = rest;
        }
    }
    return chosen;
}

static size_t deliver(buffer *input, uint8_t *out, size_t max_size) {
    const size_t size = input->size < max_size ? input->size : max_size;
    if (size > 0) {
        memcpy(out, input->data, size);
    }
    buffer_free(input);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    testing_random random = {seed};
    slice before, after;
    const frame chosen = pick_frame(&random, (slice){data, size}, &before, &after);
    buffer input = {0};
    buffer_append(&input, before.data, before.size);
    append_mutated(&random, chosen, &input);
    buffer_append(&input, after.data, after.size);
    return deliver(&input, data, max_size);
}

/* Puts a frame of the second input into the first. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size,
                                 uint8_t *out, size_t max_size, unsigned seed) {
    testing_random random = {seed};
    slice before, after;
    const frame guest = pick_frame(&random, (slice){second, second_size}, &before, &after);
    const frame host = pick_frame(&random, (slice){first, first_size}, &before, &after);
    buffer input = {0};
    buffer_append(&input, before.data, before.size);
    frame_append(&input, host.tag, host.data);
    frame_append(&input, guest.tag, guest.data);
    buffer_append(&input, after.data, after.size);
    return deliver(&input, out, max_size);
}
