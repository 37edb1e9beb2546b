/* The layout of ids. The top bits say where an object came from, so the sources never collide.
 *
 *   generated  0   | column 48 | slot 14
 *   placed     100 | hash of its name 60
 *   player     101 | hash of its account 60
 *   built      11  | allocator 13 | counter 48
 */
#ifndef IDS_H
#define IDS_H

#include "terrane/position.h"
#include "terrane/value.h"

#define ID_SLOTS 16384

typedef enum { ID_GENERATED, ID_PLACED, ID_PLAYER, ID_BUILT } id_source;

id_source id_source_of(terrane_id id);

/* Each coordinate is biased by 2^23, so every id is above 2^53. */
terrane_id id_generated(terrane_column column, uint32_t slot);
terrane_column id_column(terrane_id generated);
uint32_t id_slot(terrane_id generated);

terrane_id id_placed(const char *name);
terrane_id id_player(const char *account);
terrane_id id_built(uint32_t allocator, uint64_t counter);
uint64_t id_counter(terrane_id built);

#endif
