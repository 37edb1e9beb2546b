/* The count is part of the player's record, so it is undone and stored with the objects that it counts. */
#include "txn_private.h"

bool quota_take(txn *tx, object *built) {
    const object_undo *undo = tx->actor != NULL ? txn_edit(tx, tx->actor, true) : NULL;
    if (undo == NULL) {
        return txn_is_running(tx);
    }
    const uint32_t limit = tx->w->settings->objects_per_account;
    if (undo->thing->state.built_count >= limit) {
        return txn_refuse(tx, "an account can have at most %u objects standing that it has built", limit);
    }
    undo->thing->state.built_count++;
    built->state.builder = tx->actor->base.id;
    return true;
}

/* A builder's damaged record must not make what they built impossible to remove. */
static bool is_damaged(const txn *tx, terrane_id builder) {
    const cell *home = cells_find(&tx->w->cells, cell_key_of_account(builder));
    return home != NULL && home->status[CELL_OBJECTS] == PART_DAMAGED;
}

/* NULL if it has none that can be changed. */
static object *edit_builder(txn *tx, const object *thing) {
    if (thing->account != NULL || thing->state.builder == 0 || is_damaged(tx, thing->state.builder)) {
        return NULL;
    }
    const object *builder = txn_find(tx, thing->state.builder);
    const object_undo *undo = builder != NULL && builder->account != NULL && builder->reflected_from == 0
                                  ? txn_edit(tx, builder, true)
                                  : NULL;
    return undo != NULL ? undo->thing : NULL;
}

void quota_restore(txn *tx, object *built, terrane_id builder) {
    built->state.builder = builder;
    object *account = edit_builder(tx, built);
    if (account != NULL) {
        account->state.built_count++;
    }
}

bool quota_return(txn *tx, const object *thing) {
    object *account = edit_builder(tx, thing);
    if (account != NULL && account->state.built_count > 0) {
        account->state.built_count--;
    }
    return txn_is_running(tx);
}
