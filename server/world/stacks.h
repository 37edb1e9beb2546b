/* Counting what a prop with `items = true` holds. In a list, each map with a whole `count` from 1 is that many of the
 * rest of the map, and any other entry is one of itself. A map counts by key, and an integer is so many of its prop. */
#ifndef STACKS_H
#define STACKS_H

#include "content.h"

typedef struct {
    terrane_value item; /* A copy. */
    bool is_single;     /* An entry of a list that has no count. */
    int64_t count;      /* May be negative, in a difference. */
} stack;

typedef ARRAY(stack) stack_list;

void stacks_add(stack_list *sum, const stack *like, int64_t count);
void stacks_add_value(stack_list *sum, const prop *declared, terrane_value held, int sign); /* Nil holds nothing. */
int64_t stacks_count(const stack_list *sum, const stack *like);
bool stacks_are_none(const stack_list *sum);
void stacks_free(stack_list *sum);

/* A copy of `held` with the difference made, which takes no more than there is. What stays keeps its order. */
terrane_value stacks_apply(const prop *declared, terrane_value held, const stack_list *difference);

#endif
