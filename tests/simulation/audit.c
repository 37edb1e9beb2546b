/* Reads the whole world in one transaction, and holds it against the model. */
#include <inttypes.h>
#include <string.h>

#include "ids.h"
#include "run.h"

#define STARTING_COINS 100 /* And as many gems. */

typedef struct {
    run *r;
    object_list standing; /* In all cells. */
    void (*judge)(run *r, txn *tx, const object_list *standing);
    bool done;
} audit;

static int64_t number_of(txn *tx, const object *thing, const char *name) {
    const kind *of = object_kind(thing);
    for (uint32_t i = 0; i < of->prop_count; i++) {
        if (strcmp(of->props[i].name, name) == 0) {
            return txn_get(tx, thing, &of->props[i]).as.integer;
        }
    }
    return 0;
}

static void expect(const model_thing *thing, const char *what, int64_t found, int64_t wanted) {
    if (found != wanted) {
        fail_msg("%s of %" PRIu64 ": %" PRId64 " in the world, %" PRId64 " in the model", what, thing->id, found,
                 wanted);
    }
}

/* The journal: for each deed, its number, the id that it made, and its time. */

static void check_fates(const run *r, const bool *happened) {
    for (size_t i = 0; i < r->deeds.count; i++) {
        const deed *asked = &r->deeds.items[i];
        if (asked->fate == (happened[i] ? FATE_REFUSED : FATE_CONFIRMED)) {
            fail_msg("deed %zu, a %s, was %s", i, deed_name(asked->type),
                     happened[i] ? "refused, but took effect" : "confirmed, but is lost");
        }
    }
}

static void check_order(const run *r, size_t number) {
    for (size_t i = 0; i < r->journal.count; i++) {
        const size_t earlier = r->journal.items[i];
        const uint32_t login = r->deeds.items[earlier].login;
        if (earlier == number) {
            fail_msg("deed %zu was applied twice", number);
        } else if (earlier > number && login != 0 && login == r->deeds.items[number].login) {
            fail_msg("deed %zu overtook deed %zu", earlier, number);
        }
    }
}

static void follow_journal(run *r, txn *tx) {
    const terrane_value journal = txn_get_value(tx, "journal");
    const size_t audited = r->journal.count;
    bool happened[RUN_MAX_DEEDS] = {false};
    assert_in_range(r->deeds.count, 0, COUNT_OF(happened));
    size_t count = 0;
    int64_t last_us = 0;
    for (char *rest = journal.count > 0 ? (char *)journal.as.text : " "; strcmp(rest, " ") != 0; count++) {
        const size_t number = strtoull(rest, &rest, 10);
        const terrane_id made = strtoull(rest, &rest, 10);
        const int64_t time_us = strtoll(rest, &rest, 10);
        assert_true(number < r->deeds.count);
        assert_in_range(time_us, last_us, txn_now_us(tx));
        happened[number] = true;
        last_us = time_us;
        if (count < audited) {
            assert_int_equal(number, r->journal.items[count]);
        } else {
            run_trace(r, "journal: deed %zu, made %" PRIu64, number, made);
            check_order(r, number);
            array_push(&r->journal, number);
            model_apply(&r->expected, &r->deeds.items[number], made);
        }
    }
    assert_true(count >= audited);
    check_fates(r, happened);
}

/* The objects */

static bool is_with_absent_player(const run *r, txn *tx, const model_thing *thing) {
    for (; thing != NULL; thing = model_find(&r->expected, thing->parent)) {
        if (thing->type == THING_PLAYER) {
            const object *found = txn_find(tx, thing->id);
            return found == NULL || !object_is_online(found);
        }
    }
    return false;
}

static void check_thing(txn *tx, const model_thing *thing, const object *found) {
    expect(thing, "coins", number_of(tx, found, "coins"), thing->coins);
    expect(thing, "gems", number_of(tx, found, "gems"), thing->gems);
    expect(thing, "the owner", number_of(tx, found, "owner"), (int64_t)thing->owner);
    if (!thing->may_be_aboard) {
        expect(thing, "the parent", (int64_t)object_parent(found).id, (int64_t)thing->parent);
    }
    expect(thing, "joins less leaves", number_of(tx, found, "joins") - number_of(tx, found, "leaves"),
           object_is_online(found));
    size_t pending = 0;
    const object_timer *timers = object_timers(found, &pending);
    expect(thing, "timers, run or pending,", number_of(tx, found, "rings") + (int64_t)pending, thing->timers_set);
    assert_true(pending == 0 || (timers[0].due_us > txn_now_us(tx) && !timers[0].parked));
    if (!thing->roams) {
        const terrane_vector off = terrane_position_subtract(object_pose(found).position, thing->position);
        expect(thing, "the distance from its place", terrane_vector_length(off), 0);
    }
}

static void check_things(const run *r, txn *tx, const object_list *standing) {
    size_t places = 0;
    int64_t coins = 0;
    for (size_t i = 0; i < r->expected.things.count; i++) {
        const model_thing *thing = &r->expected.things.items[i];
        const object *found = txn_find(tx, thing->id);
        const bool has_never_joined = found == NULL && thing->type == THING_PLAYER;
        int64_t copies = 0;
        for (size_t at = 0; at < standing->count; at++) {
            copies += object_id(standing->items[at]) == thing->id;
        }
        expect(thing, "places", copies, !thing->destroyed && !is_with_absent_player(r, tx, thing));
        expect(thing, "the existence", found != NULL || has_never_joined, !thing->destroyed);
        if (found != NULL) {
            check_thing(tx, thing, found);
        }
        places += (size_t)copies;
        coins += found != NULL ? number_of(tx, found, "coins") : has_never_joined * STARTING_COINS;
    }
    assert_int_equal(standing->count, places);
    assert_int_equal(coins, r->expected.coins);
}

static void check_index(const run *r, const object_list owned[RUN_ACCOUNTS]) {
    for (int account = 0; account < RUN_ACCOUNTS; account++) {
        size_t count = 0;
        for (size_t i = 0; i < r->expected.things.count; i++) {
            const model_thing *thing = &r->expected.things.items[i];
            count += !thing->destroyed && thing->owner == id_player(run_account(account));
        }
        assert_int_equal(owned[account].count, count);
    }
}

static void judge_world(run *r, txn *tx, const object_list *standing) {
    object_list owned[RUN_ACCOUNTS] = {0};
    terrane_position ground[MODEL_SPOTS];
    for (int account = 0; account < RUN_ACCOUNTS; account++) {
        txn_lookup(tx, "owner", terrane_integer((int64_t)id_player(run_account(account))), &owned[account]);
    }
    for (int spot = 0; spot < MODEL_SPOTS; spot++) {
        txn_ground(tx, model_spot(spot), &ground[spot]);
    }
    if (txn_is_running(tx)) {
        follow_journal(r, tx);
        for (size_t i = 0; i < r->expected.things.count; i++) {
            txn_find(tx, r->expected.things.items[i].id);
        }
    }
    if (txn_is_running(tx)) {
        check_things(r, tx, standing);
        check_index(r, owned);
        for (int spot = 0; spot < MODEL_SPOTS; spot++) {
            assert_int_equal(terrane_position_units(ground[spot]).y, r->expected.raised_units[spot]);
        }
        const object *labelled = txn_find(tx, id_player(run_account(0)));
        assert_in_range(labelled != NULL ? number_of(tx, labelled, "label") : 0, r->label_confirmed, r->label_sent);
    }
    for (int account = 0; account < RUN_ACCOUNTS; account++) {
        array_free(&owned[account]);
    }
}

static void judge_base(run *r, txn *tx, const object_list *standing) {
    (void)tx;
    for (size_t i = 0; i < standing->count; i++) {
        const object *thing = standing->items[i];
        const bool is_cart = strcmp(object_kind(thing)->name, "cart") == 0;
        const terrane_position home = object_pose(thing).position;
        array_push(&r->expected.things, (model_thing){.id = object_id(thing),
                                                      .type = is_cart ? THING_CART : THING_CHEST,
                                                      .roams = is_cart,
                                                      .position = home,
                                                      .home = home});
    }
    for (int account = 0; account < RUN_ACCOUNTS; account++) {
        array_push(&r->expected.things, (model_thing){.id = id_player(run_account(account)),
                                                      .type = THING_PLAYER,
                                                      .roams = true,
                                                      .coins = STARTING_COINS,
                                                      .gems = STARTING_COINS});
        r->expected.coins += STARTING_COINS;
    }
}

static void run_audit(void *context, txn *tx) {
    audit *job = context;
    job->standing.count = 0;
    for (int z = -2; z <= 0; z++) { /* With the cells around the strip, over which a load can hang. */
        for (int x = -3; x <= 8; x++) {
            txn_cell(tx, (terrane_column){x, z}, &job->standing);
        }
    }
    if (txn_is_running(tx)) {
        job->judge(job->r, tx, &job->standing);
    }
}

static void end_audit(void *context, const char *refusal) {
    if (refusal != NULL) {
        fail_msg("the world cannot be read: %s", refusal);
    }
    ((audit *)context)->done = true;
}

static void await_audit(audit job) {
    harness *rig = job.r->rig;
    world_submit(game_world(harness_game(rig)), (world_job){.context = &job, .run = run_audit, .done = end_audit});
    HARNESS_AWAIT(rig, job.done);
    array_free(&job.standing);
}

void audit_base(run *r) {
    await_audit((audit){.r = r, .judge = judge_base});
}

void audit_world(run *r) {
    run_trace(r, "audit");
    await_audit((audit){.r = r, .judge = judge_world});
}
