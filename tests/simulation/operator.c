/* What a random operator does. Where its order among the players' deeds matters, it goes through the transaction that
 * the admin commands use, and notes itself in the journal there. The rest are admin commands. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "ids.h"
#include "run.h"

typedef struct {
    run *r;
    size_t number;
} errand;

static void note_in_journal(txn *tx, size_t number) {
    const terrane_value journal = txn_get_value(tx, "journal");
    char *longer = NULL;
    assert_true(asprintf(&longer, "%s%zu 0 %" PRId64 " ", journal.count > 0 ? journal.as.text : "", number,
                         txn_now_us(tx)) > 0);
    txn_set_value(tx, "journal", terrane_text(longer));
    free(longer);
}

static bool change_target(txn *tx, const deed *wanted) {
    const object *thing = (wanted->type == DEED_RESET ? txn_find_destroyed_too : txn_find)(tx, wanted->target);
    if (thing == NULL) {
        return txn_refuse(tx, "there is no such object");
    }
    switch (wanted->type) {
    case DEED_SET:
        return txn_set(tx, thing, kind_find_prop(object_kind(thing), "coins", NULL), terrane_integer(wanted->amount));
    case DEED_PLACE:
        return txn_move(tx, thing, (pose){.position = wanted->position});
    default:
        return txn_reset(tx, thing);
    }
}

static void run_errand(void *context, txn *tx) {
    const errand *job = context;
    const deed *wanted = &job->r->deeds.items[job->number];
    const ground_edit smooth = {.type = GROUND_RESET, .centre = wanted->position, .radius_units = TERRANE_UNITS_PER_M};
    if (wanted->type == DEED_SMOOTH ? txn_edit_ground(tx, &smooth) : change_target(tx, wanted)) {
        note_in_journal(tx, job->number);
    }
}

static void end_errand(void *context, const char *refusal) {
    errand *job = context;
    if (!job->r->crashing) {
        run_trace(job->r, "deed %zu is %s", job->number, refusal == NULL ? "confirmed" : refusal);
        job->r->deeds.items[job->number].fate = refusal == NULL ? FATE_CONFIRMED : FATE_REFUSED;
    }
    job->r->unanswered--;
    free(job);
}

void operator_submit(run *r, deed wanted) {
    errand *job = memory_copy(&(errand){r, run_add_deed(r, wanted)}, sizeof(errand));
    r->unanswered++;
    world_submit(game_world(harness_game(r->rig)), (world_job){.context = job, .run = run_errand, .done = end_errand});
}

static void take_any_answer(void *context, const json_t *reply) {
    (void)reply;
    ((run *)context)->unanswered--;
}

static void take_label(void *context, const json_t *reply) {
    run *r = context;
    const json_t *props = json_object_get(json_object_get(reply, "object"), "props");
    const int64_t label = json_integer_value(json_object_get(props, "label"));
    if (!r->crashing && label > r->label_confirmed) {
        r->label_confirmed = label;
    }
    r->unanswered--;
}

static void take_time(void *context, const json_t *reply) {
    run *r = context;
    const int64_t time_us = llround(json_number_value(json_object_get(reply, "world_time_s")) * 1e6);
    if (!r->crashing && time_us > r->time_confirmed_us) {
        r->time_confirmed_us = time_us;
    }
    r->unanswered--;
}

__attribute__((format(printf, 3, 4))) static void command(run *r, admin_answer *answer, const char *format, ...) {
    char line[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof(line), format, arguments);
    va_end(arguments);
    run_trace(r, "admin: %s", line);
    r->unanswered++;
    admin_run(game_admin(harness_game(r->rig)), (slice){(const uint8_t *)line, strlen(line)}, answer, r);
}

void operator_do_something(run *r) {
    const int choice = run_roll(r, 10);
    if (choice == 0) {
        command(r, take_time, "time advance %d", 1 << run_roll(r, 8));
    } else if (choice == 1 && run_roll(r, 4) == 0) {
        command(r, take_any_answer, "kick %s", run_account(run_roll(r, RUN_ACCOUNTS)));
    } else if (choice == 1) {
        command(r, take_any_answer, "find any %d -64 200", run_roll(r, 1000));
    } else if (choice == 2 && r->unanswered == 0) {
        command(r, take_label, "set %s label=%" PRId64, run_account(0), ++r->label_sent);
    } else if (r->deeds.count < RUN_MAX_DEEDS) {
        const bool teleports = r->only_looks || choice < 5;
        deed wanted = run_make_deed(r, teleports ? DEED_PLACE : (deed_type)(DEED_SET + run_roll(r, 4)));
        if (teleports) {
            wanted.target = id_player(run_account(run_roll(r, RUN_ACCOUNTS)));
        }
        operator_submit(r, wanted);
    }
}
