/* Runs a backup, a verify or an export for the admin socket, as this program's own command in another process.
 * So it needs none of the server's threads or locks, and a damaged page cannot take the server down. */
#ifndef ERRAND_H
#define ERRAND_H

#include <uv.h>

#include "admin.h"

typedef struct errand errand;

/* `slot` holds it while it is under way. A second is refused meanwhile. */
void errand_start(errand **slot, uv_loop_t *loop, const char *data_folder, admin_errand asked);
void errand_cancel(errand *under_way); /* Accepts NULL. Answers it at once. */

#endif
