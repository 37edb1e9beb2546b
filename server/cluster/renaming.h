/* A record names kinds and props by numbers that are its own data folder's. Between zones it spells them out. */
#ifndef RENAMING_H
#define RENAMING_H

#include "record.h"

/* Each appends the other form of a record, and fails on one that is malformed or of an unknown kind. */
bool renaming_spell_out(const name_table *names, slice record, buffer *out);
bool renaming_number(const name_table *names, slice spelt, buffer *out); /* Drops the props that it has no name for. */

/* Only what says where the object is. */
bool renaming_spell_out_place(const name_table *names, slice record, buffer *out);

#endif
