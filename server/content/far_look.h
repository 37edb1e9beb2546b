/* What a kind declares about being seen from afar. */
#ifndef FAR_LOOK_H
#define FAR_LOOK_H

#include "terrane/far.h"

#define FAR_COVER_WHOLE (INT64_C(1) << 20) /* The weight that tints a sample of the cover. */

typedef enum { FAR_TINT_FOREST, FAR_TINT_SETTLEMENT, FAR_TINTS } far_tint;

/* All zero for a kind that is not seen from afar, as none is that has a body or a route. */
typedef struct {
    terrane_far_shape shape;
    far_tint tint;
    int64_t tint_weight; /* Of one object. 0 if it leaves the cover alone. */
    bool hides_scattered;
} far_look;

#endif
