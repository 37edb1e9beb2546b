#include "schedule.h"

static bool comes_before(appointment a, appointment b) {
    return a.due_us != b.due_us ? a.due_us < b.due_us : a.thing->base.id < b.thing->base.id;
}

static void put(schedule *heap, size_t index, appointment entry) {
    heap->items[index] = entry;
    entry.thing->schedule_slot = (uint32_t)index + 1;
}

/* Moves the hole at `index` up or down until `entry` fits it. */
static void settle(schedule *heap, size_t index, appointment entry) {
    while (index > 0 && comes_before(entry, heap->items[(index - 1) / 2])) {
        put(heap, index, heap->items[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (size_t child = 2 * index + 1; child < heap->count; child = 2 * index + 1) {
        child += child + 1 < heap->count && comes_before(heap->items[child + 1], heap->items[child]);
        if (!comes_before(heap->items[child], entry)) {
            break;
        }
        put(heap, index, heap->items[child]);
        index = child;
    }
    put(heap, index, entry);
}

void schedule_set(schedule *heap, object *thing, int64_t due_us) {
    const appointment entry = {due_us, thing};
    if (due_us != TIME_NEVER) {
        if (thing->schedule_slot == 0) {
            array_push(heap, entry);
            thing->schedule_slot = (uint32_t)heap->count;
        }
        settle(heap, thing->schedule_slot - 1, entry);
    } else if (thing->schedule_slot != 0) {
        const size_t index = thing->schedule_slot - 1;
        thing->schedule_slot = 0;
        if (index < --heap->count) {
            settle(heap, index, heap->items[heap->count]);
        }
    }
}

appointment schedule_first(const schedule *heap) {
    return heap->count > 0 ? heap->items[0] : (appointment){.due_us = TIME_NEVER};
}
