/* What a world declares about its objects. Read-only once the content is loaded. */
#ifndef KIND_H
#define KIND_H

#include "body.h"
#include "far_look.h"
#include "problem.h"
#include "route.h"
#include "terrane/value.h"

#define NAME_MAX_BYTES 32 /* Of a kind, prop, action, timer or event. */
#define KIND_MAX_PROPS 32 /* So that a set of props fits 32 bits. */
#define KIND_MAX_REACH_M 64

typedef enum { PROP_FLAG, PROP_INTEGER, PROP_NUMBER, PROP_TEXT, PROP_ID, PROP_LIST, PROP_MAP } prop_type;

typedef enum {
    SEEN_BY_ALL,
    SEEN_BY_SERVER,
    SEEN_BY_SELF,   /* A player's prop, by that player. */
    SEEN_BY_LISTED, /* By the players whose ids another prop of the same object holds. */
} prop_audience;

typedef struct prop {
    const char *name;
    uint32_t index; /* In its kind, where props are sorted by name. Never stored. */
    prop_type type;
    terrane_value initial;  /* An id that names nothing is nil. */
    terrane_value min, max; /* Of an integer or a number, in that type; nil for no limit. */
    uint32_t max_count;     /* Bytes of a text, or entries of a list or map. */
    bool ephemeral;
    bool holds_items; /* A revert counts what it holds, and moves that back. */
    bool indexed;     /* Only a stored flag, integer, text or id that is not timed. */
    prop_audience seen_by;
    const struct prop *listed_in; /* For SEEN_BY_LISTED: an id or a list. */
    terrane_rate rate;
    int64_t reset_after_us;     /* It returns to its base value this long after being set. 0 for never. */
    terrane_value former_names; /* A list. */
} prop;

typedef struct kind {
    const char *name;
    uint32_t index; /* In the content, where kinds are sorted by name. Never stored. */
    const prop *props;
    uint32_t prop_count;
    int64_t lifetime_us;  /* Of one that is spawned. 0 for no end. Such a kind is never in the base. */
    const route *route;   /* NULL unless it is a traveller. */
    const body_def *body; /* NULL unless it uses the mover, as a player always does. Not with a route. */
    const terrane_shape_list *colliders;
    uint32_t collider_count;
    const prop *collider_prop; /* Selects among the lists. Everybody sees it, and it has no rate. May be NULL. */
    uint32_t think_ticks;      /* How often the rules think for one that is watched. 0 for never. */
    int32_t area_units;        /* Rules hear of players who enter and leave this radius. 0 for none. */
    far_look far;
    terrane_value former_names; /* A list. */
} kind;

bool names_include(terrane_value names, const char *name);

/* NULL if there is none, with a suggestion in `why` unless that is NULL. */
const prop *kind_find_prop(const kind *of, const char *name, problem *why);

/* Checks a sound value against the prop's type and limits, and gives it the prop's type where that loses nothing: an
 * integer for a number, a whole number for an integer, an empty list for a map and back. The result borrows `value`. */
bool prop_accept(const prop *declared, terrane_value value, terrane_value *accepted_out, problem *why);

terrane_value_type prop_value_type(prop_type type);
const char *value_type_words(terrane_value_type type); /* As messages say it, such as "a whole number". */
bool value_is_below(terrane_value a, terrane_value b); /* False unless both are integers or both are numbers. */

#endif
