/* Sets the scene at home: one change of each sort, the subjects that change with time, and the bulk of the changes. */
#ifndef SCENE_H
#define SCENE_H

#include "walker.h"

/* World time moves on by this much after the first enemy's death, so that the later ones stay dead for longer. */
#define SCENE_PAUSE_S 200

bool scene_set(walker *self);
bool scene_build_one_more(walker *self); /* Returns as soon as it is confirmed. */

#endif
