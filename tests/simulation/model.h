/* What the world should be after a list of deeds: one array, with no cell, disk or network. */
#ifndef MODEL_H
#define MODEL_H

#include "support/memory.h"
#include "terrane/position.h"
#include "terrane/value.h"

#define MODEL_SPOTS 4 /* Where the ground is changed. */

typedef enum {
    /* A player's, as in world/rules/deeds.lua. */
    DEED_PUT,
    DEED_TAKE,
    DEED_TRADE,
    DEED_BUILD,
    DEED_DESTROY,
    DEED_CLAIM,
    DEED_MOVE,
    DEED_ATTACH,
    DEED_RIDE,
    DEED_ALIGHT,
    DEED_RAISE,
    DEED_ARM,
    DEED_FUMBLE,
    /* The operator's. */
    DEED_SET,
    DEED_PLACE,
    DEED_RESET,
    DEED_SMOOTH,
} deed_type;

typedef enum { FATE_UNKNOWN, FATE_CONFIRMED, FATE_REFUSED } deed_fate;

typedef struct {
    deed_type type;
    terrane_id actor, target, parent;
    terrane_position position;
    int64_t amount;
    int spot;
    uint32_t login; /* Deeds of one login happen in order. 0 for the operator's. */
    deed_fate fate;
} deed;

typedef enum { THING_PLAYER, THING_CHEST, THING_CART } thing_type;

typedef struct {
    terrane_id id, parent, owner;
    thing_type type;
    bool built, destroyed;
    bool roams;         /* It has been where inputs take it, so `position` says nothing. */
    bool may_be_aboard; /* A rider who is offline while its vehicle is reset can keep its seat. */
    terrane_position position, home;
    int64_t coins, gems, timers_set;
} model_thing;

typedef struct {
    ARRAY(model_thing) things;
    int64_t raised_units[MODEL_SPOTS];
    int64_t coins; /* In all. Only the operator makes or removes any. */
} model;

const char *deed_name(deed_type type);
terrane_position model_spot(int spot);

model_thing *model_find(const model *expected, terrane_id id); /* Or NULL. */
void model_apply(model *expected, const deed *done, terrane_id made);

#endif
