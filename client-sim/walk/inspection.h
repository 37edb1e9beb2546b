/* What the walker looks at when it has stopped: far from home, back at home, and after the restart. */
#ifndef INSPECTION_H
#define INSPECTION_H

#include "walker.h"

bool inspect_fine_steps(walker *self);     /* Takes steps of a millimetre. */
bool inspect_home_from_afar(walker *self); /* Moves world time on, and asks the server about the unloaded scene. */
void inspect_scene(walker *self, look when);
bool inspect_late_return(walker *self); /* Moves world time to just before, then to, the late enemy's return. */

#endif
