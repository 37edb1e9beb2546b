/* The world's kinds as clients know them, and objects as one client may see them. */
#ifndef CATALOG_H
#define CATALOG_H

#include "object.h"
#include "wire/message.h"

/* Sets of props have one bit for each index, which is also the prop's number on the wire. */
typedef struct {
    uint32_t open;       /* Everybody sees them. */
    uint32_t restricted; /* Some players do. */
    uint32_t listed;     /* Those of the restricted that are not just for the player who has them. */
} prop_audiences;

typedef struct {
    terrane_world description; /* With the world's own radii. */
    terrane_kind *kinds;
    terrane_prop *props;
    prop_audiences *audiences; /* By kind. */
} catalog;

catalog catalog_create(const content *base);
void catalog_free(catalog *known);

uint32_t catalog_open_props(const catalog *known, const object *thing);

/* Secrets are the restricted props that a player sees: of another object, and of its own. */
uint32_t catalog_secrets(const catalog *known, const object *thing, terrane_id player_id);
uint32_t catalog_own_secrets(const catalog *known, const object *player_object);

/* The object at rest, with its open props and the given secrets. The result borrows from both pointers. */
wire_object catalog_describe(const catalog *known, const object *thing, uint32_t secrets,
                             wire_prop props_out[KIND_MAX_PROPS]);

#endif
