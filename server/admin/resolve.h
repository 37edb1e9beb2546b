/* What an operator's words mean in the world. On failure, each call has stopped the transaction. */
#ifndef RESOLVE_H
#define RESOLVE_H

#include "txn.h"

/* By id, else by a placed object's name, else by account. */
const object *resolve_object(txn *tx, const char *word);
const object *resolve_object_destroyed_too(txn *tx, const char *word);
const object *resolve_player(txn *tx, const char *account); /* Online or not. */

/* Reads PROP=VALUE by the prop's type, and sets it. */
bool resolve_assignment(txn *tx, const object *thing, const char *word);

/* Any JSON as a value, read as that of a list or map prop is. Free the copy. */
bool resolve_json(const char *text, terrane_value *copy_out, problem *why);

#endif
