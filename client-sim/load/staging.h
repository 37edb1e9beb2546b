/* Sets a scenario's scene through the admin socket, and clears it away again. */
#ifndef STAGING_H
#define STAGING_H

#include "herd.h"
#include "progress.h"
#include "support/id_map.h"

/* Logs the bots in, places them and the NPCs, and waits until everybody has their tiles. */
bool staging_set(herd *group, progress *meter, id_list *npcs_out);

/* Removes the NPCs and the bots' crates. The accounts stay. */
bool staging_clear(herd *group, const id_list *npcs);

#endif
