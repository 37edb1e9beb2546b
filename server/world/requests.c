/* A player's actions: each runs once, and its reply is stored in the same commit as what it changed. */
#include <assert.h>
#include <stdio.h>

#include "accounts.h"
#include "support/integer.h"

static void repeat_reply(command *self, txn *tx, const reply_log *replies) {
    const stored_reply *first = replies_find(replies, self->request);
    if (first == NULL) {
        txn_refuse(tx, "request %u is too old to be repeated", self->request);
    } else if (first->ok) {
        self->result = terrane_value_copy(first->result);
    } else {
        txn_refuse(tx, "%s", first->result.type == TERRANE_TEXT ? first->result.as.text : "refused");
    }
}

static int64_t work_owed(const player *who, const world *w) {
    return integer_max(0, who->work_owed - (int64_t)(w->clock.tick - who->work_tick) * PLAYER_WORK_PER_TICK);
}

bool player_asks_too_much(const player *who) {
    return work_owed(who, who->of->w) > PLAYER_WORK_BURST;
}

static void run_action(command *self, txn *tx) {
    const object *thing = self->who->thing;
    terrane_value_free(&self->result);
    self->is_repeat = self->request <= replies_last_request(&thing->account->replies);
    if (self->is_repeat) {
        /* The first run may not be durable yet, so this reply must wait as that one would. */
        tx->running->wrote = true;
        repeat_reply(self, tx, &thing->account->replies);
        return;
    }
    if (!txn_may_change(tx) || !txn_admit(tx, thing)) {
        return;
    }
    const world_border *border = self->w->border;
    self->needed_zone =
        border != NULL && !self->stays ? border->zone_of_action(border->context, self->who, &self->action) : 0;
    if (self->needed_zone != 0) {
        txn_refuse_abroad(tx, self->needed_zone);
        return;
    }
    self->action.name = self->action_name;
    tx->actor = thing;
    txn_set_cause(tx, self->action_name);
    tx->view_time = self->action.view_time;
    self->w->rules.act(self->w->rules.context, tx, thing, &self->action, &self->result);
    txn_check_nobody_is_trapped(tx);
    self->needed_zone = tx->needed_zone;
    self->who->work_owed = work_owed(self->who, self->w) + tx->work;
    self->who->work_tick = self->w->clock.tick;
    if (!value_is_sound(self->result) || pack_value_size(self->result) > ACTION_MAX_RESULT_BYTES) {
        txn_refuse(tx, "the result of an action may take at most %d bytes", ACTION_MAX_RESULT_BYTES);
    }
}

static bool action_ran(command *self, const char *refusal) {
    if (self->needed_zone != 0 && !self->stays) {
        self->stays = !self->w->border->divert(self->w->border->context, self->who, self->request, self->needed_zone);
        return self->stays;
    }
    object *thing = self->who->thing;
    if (!self->is_repeat && ledger_failure(&self->w->book) == NULL) {
        replies_add(&thing->account->replies, self->request, refusal == NULL,
                    refusal == NULL ? self->result : terrane_text(refusal));
        filing_player_changed(self->w, thing);
    }
    return false;
}

static void action_done(command *self, const char *refusal) {
    const player_listener *listener = &self->who->listener;
    self->who->unanswered--;
    listener->replied(listener->context, self->request, refusal == NULL,
                      refusal == NULL ? self->result : terrane_text(refusal));
}

bool player_act(player *who, uint32_t request, const world_action *action) {
    assert(who->joined);
    if (who->unanswered == PLAYER_MAX_REQUESTS) {
        return false;
    }
    who->unanswered++;
    command *queued = accounts_queue(
        who,
        &(command){.run = run_action, .ran = action_ran, .done = action_done, .request = request, .action = *action});
    snprintf(queued->action_name, sizeof queued->action_name, "%s", action->name);
    queued->action.arguments = terrane_value_copy(action->arguments);
    if (action->view_time != 0) {
        const tick_time now = (tick_time)queued->w->clock.tick * TICK_TIME_ONE;
        queued->action.view_time = integer_clamp(action->view_time, now - MAX_REWIND_TICKS * TICK_TIME_ONE, now);
    }
    return true;
}
