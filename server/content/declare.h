/* Turns each sort of declaration into content. They run in this order, since each builds on the ones before. */
#ifndef DECLARE_H
#define DECLARE_H

#include "content_data.h"
#include "field.h"

#define PLAYER_KIND "player"

void declare_world(content *base, field table);
zone_map declare_zones(content *base, field table);
void declare_terrain(content *base, field table);
kind declare_kind(content *base, field table);
void declare_scatter(content *base, field table);
void declare_placed(content *base, draft *world, const char *data_folder, problem_list *mistakes); /* All of them. */
void declare_place(content *base, field table);

void declare_each(content *base, draft *world, verb which, void (*declare)(content *, field));

/* Parts of a kind, which come after its props. */
const body_def *declare_body(content *base, field table, const kind *owner);
uint32_t declare_think_ticks(field seconds);
void declare_colliders(content *base, field table, kind *owner);
far_look declare_far(content *base, field table, const kind *owner); /* After its body and route. */

/* Adds the far shapes to a hash, since those from mesh files are in no declaration. */
uint64_t declare_far_hash(const content *base, uint64_t hash);

/* Notes that objects of a kind, which may be NULL, come at this scale, and blames colliders that then reach too far. */
void declare_collider_scale(content *base, field blamed, const kind *of, uint16_t scale);

/* Parts that several of them have. */
void declare_props(content *base, field table, kind *owner);
noise_mask declare_mask(const content *base, field table);
terrane_value declare_borrowed_value(field given, const prop *declared); /* The same, not copied. */
bool declare_check_name(field blamed, const char *name);                 /* Of a kind or a prop. */

/* Former names. Each check comes once all the props of the kind, or all kinds, are there. */
terrane_value declare_former_names(content *base, field was);
void declare_check_former_props(field table, const kind *owner);
void declare_check_former_kind(content *base, field table);

#endif
