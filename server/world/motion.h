/* What an object that moves or thinks has besides its state. None of it is stored. */
#ifndef MOTION_H
#define MOTION_H

#include "object.h"

#define TRAIL_TICKS 12 /* Enough for the longest rewind, and for an action that then has to wait a little. */

/* The part that transactions change, and so undo. */
typedef struct {
    terrane_footing footing;
    terrane_int3 velocity;
    bool asleep; /* Its last step changed nothing. */
    goal aim;
    terrane_id driver;
    uint64_t placed_tick; /* When a transaction last put it somewhere. Its trail starts there. */
} impetus;

/* How a creature is getting on toward its goal. */
typedef struct {
    terrane_position waypoint; /* Of a wander. */
    uint64_t waypoint_tick;    /* When to choose the next. */
    uint64_t detour_end_tick;  /* When to give up this way round and try the other. */
    uint16_t detour_heading;
    int8_t detour_side; /* 1 or -1 while it is going round something, else 0. */
    uint8_t detours_failed;
} course;

typedef struct motion {
    struct player *login; /* Of a player, from its join until it leaves. */
    impetus drive;
    course way;
    bool ghost;
    bool thinking, storing; /* A job for that is under way. */
    uint32_t lively_slot;
    uint64_t driven_to_tick; /* A vehicle has had a step for every tick up to this one. */
    uint64_t trail_from_tick, trail_to_tick;
    pose trail[TRAIL_TICKS]; /* Where it was at the end of each tick, by tick modulo the length. */
} motion;

#endif
