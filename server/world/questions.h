/* What a job asks of the disk besides cells: where an id is, and which ids the index has under a key. The disk lags
 * behind memory, so every change that bears on an open question is told to it as well. */
#ifndef QUESTIONS_H
#define QUESTIONS_H

#include "world_private.h"

typedef struct question {
    disk_read read;
    world *w;
    job *asker;
    bool is_lookup, answered;
    uint64_t subject; /* An id, or an index key. */
    terrane_id after_id;
    size_t limit;

    /* The worker's, until it is answered. */
    bool failed;
    problem why;
    cell_key location;
    id_list ids;

    /* The loop's. */
    bool has_moved;
    cell_key moved_to;
    id_list added_ids;
} question;

/* Each returns NULL, and makes the job wait, until the answer is there. */
const question *questions_locate(world *w, job *asker, terrane_id id);
const question *questions_lookup(world *w, job *asker, uint64_t index_key, terrane_id after_id, size_t limit);
cell_key question_location(const question *answered); /* CELL_NONE if there is no such object. */
void questions_forget(world *w, job *asker);

void questions_object_moved(world *w, terrane_id id, cell_key to);
void questions_index_grew(world *w, uint64_t index_key, terrane_id id);
void questions_prune(world *w); /* Forgets the additions to the index that the disk now has. */

/* Up to `limit` ids after `after_id`, from the disk alone. */
bool index_read(const disk_view *view, uint64_t index_key, terrane_id after_id, size_t limit, id_list *ids_out);

#endif
