/* kill -9 and SIGSTOP on owners, standbys and NATS nodes, under traders who cross borders. CLUSTER_ROUNDS asks for a
 * longer run, which also holds the cluster to its times. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "access/token.h"
#include "fleet.h"
#include "support/integer.h"
#include "traders.h"

#define ZONES 4
#define OWNER_LIMIT_MS 5000
#define NATS_LIMIT_MS 15000
#define NATS_SETTLES_MS 20000

typedef enum { HIT_OWNER, HIT_STANDBY, HIT_NATS, HIT_KINDS } victim;

typedef struct {
    fleet *servers;
    trader_guild guild;
    testing_random random;
    int owners[ZONES]; /* The index of each zone's. Its standby's is ZONES more or less. */
    int64_t slowest_ms[HIT_KINDS], total_ms[HIT_KINDS], rounds[HIT_KINDS], late_rounds;
} trial;

static void play(void *context) {
    trial *run = context;
    for (trader *each = run->guild.members; each < run->guild.members + TRADERS; each++) {
        terrane_client_update(each->client, terrane_now_us());
    }
    traders_play(&run->guild);
}

static const json_t *ask_spawn_zone(void *context, const char *line) {
    trial *run = context;
    return fleet_ask(run->servers, run->owners[2], "%s", line);
}

static int partner_of(int index) {
    return (index + ZONES) % (2 * ZONES);
}

static bool is_whole(trial *run) {
    for (int i = 0; i < ZONES; i++) {
        run->owners[i] = fleet_has_role(run->servers, i, "owner") ? i : partner_of(i);
        if (!fleet_has_role(run->servers, run->owners[i], "owner") ||
            !fleet_has_role(run->servers, partner_of(run->owners[i]), "standby") ||
            !fleet_is_ok(fleet_try(run->servers, partner_of(run->owners[i]), "health")) ||
            !fleet_sees_all_zones(run->servers, run->owners[i])) {
            return false;
        }
    }
    return true;
}

static stream_view look_at_zone(const trial *run, int zone_index) {
    char name[32];
    snprintf(name, sizeof name, "terrane-zone-%s", run->servers->zones[zone_index]);
    return fleet_look_at_stream(run->servers, name);
}

/* A second fault before then would leave a stream without a majority. */
static bool nats_is_whole(const trial *run) {
    bool whole = fleet_look_at_stream(run->servers, "KV_terrane-leases").is_current;
    for (int i = 0; whole && i < ZONES; i++) {
        whole = look_at_zone(run, i).is_current;
    }
    return whole;
}

/* On a busy machine, NATS 2.10 now and then leaves a node that has just started out of its streams for good. */
static void await_whole_nats(trial *run) {
    fleet *servers = run->servers;
    const int64_t until_ms = process_now_ms() + NATS_SETTLES_MS;
    FLEET_AWAIT(servers, nats_is_whole(run) || process_now_ms() >= until_ms);
    if (process_now_ms() < until_ms) {
        return;
    }
    print_message("a NATS node has not joined its streams, so NATS is restarted\n");
    for (int i = 0; i < servers->node_count; i++) {
        fleet_kill_node(servers, i);
        fleet_restart_node(servers, i);
    }
    FLEET_AWAIT(servers, nats_is_whole(run));
}

static void pass_time(trial *run, int64_t duration_ms) {
    const int64_t until_ms = process_now_ms() + duration_ms;
    FLEET_AWAIT(run->servers, process_now_ms() >= until_ms);
}

/* Every trader has had a deed confirmed that it began after the fault, and the zone that was hit takes changes. */
static bool has_resumed(trial *run, const trader_guild *before, int server_index) {
    for (int i = 0; i < TRADERS; i++) {
        if (run->guild.members[i].last_confirmed <= before->members[i].last_request) {
            return false;
        }
    }
    return fleet_has_role(run->servers, server_index, "owner") &&
           fleet_is_ok(fleet_try(run->servers, server_index, "call set {\"key\":\"beat\",\"value\":1}"));
}

static void note_time(trial *run, victim hit, int64_t duration_ms) {
    run->slowest_ms[hit] = integer_max(run->slowest_ms[hit], duration_ms);
    run->total_ms[hit] += duration_ms;
    run->rounds[hit]++;
    run->late_rounds += duration_ms > (hit == HIT_NATS ? NATS_LIMIT_MS : OWNER_LIMIT_MS);
}

static void hit_server(trial *run, victim hit, int zone_index, bool freezes) {
    const int owner = run->owners[zone_index], index = hit == HIT_OWNER ? owner : partner_of(owner);
    server_process *server = &run->servers->servers[index];
    server_connect(server);
    const trader_guild before = run->guild;
    const int64_t hit_ms = process_now_ms();
    freezes ? server_signal(server, SIGSTOP) : server_kill(server);
    FLEET_AWAIT(run->servers, has_resumed(run, &before, partner_of(index)));
    note_time(run, hit, process_now_ms() - hit_ms);
    if (freezes) { /* It wakes believing that it owns the zone, with a change waiting. */
        server_send(server, "call set {\"key\":\"stale\",\"value\":1}");
        server_signal(server, SIGCONT);
        assert_false(fleet_is_ok(server_receive(server, PROCESS_PATIENCE_MS)));
        return;
    }
    if (testing_chance(&run->random, 25)) {
        const testing_path data = testing_join(&server->folder, "data");
        testing_remove_folder(&data);
    }
    fleet_launch(run->servers, index, run->servers->zones[index]);
}

static void hit_nats(trial *run, int zone_index, bool freezes) {
    int node;
    FLEET_AWAIT(run->servers, (node = look_at_zone(run, zone_index).leader) >= 0);
    const trader_guild before = run->guild;
    const int64_t hit_ms = process_now_ms();
    freezes ? (void)kill(run->servers->nodes[node].pid, SIGSTOP) : fleet_kill_node(run->servers, node);
    FLEET_AWAIT(run->servers,
                has_resumed(run, &before, zone_index) || has_resumed(run, &before, partner_of(zone_index)));
    note_time(run, HIT_NATS, process_now_ms() - hit_ms);
    freezes ? (void)kill(run->servers->nodes[node].pid, SIGCONT) : fleet_restart_node(run->servers, node);
}

/* The first three are a killed owner, a frozen owner and a killed leader. */
static void run_round(trial *run, long round) {
    static const victim victims[] = {HIT_OWNER, HIT_OWNER, HIT_NATS, HIT_STANDBY, HIT_OWNER};
    const victim hit = victims[round % (long)COUNT_OF(victims)];
    const int zone_index = (int)testing_between(&run->random, 0, ZONES - 1);
    pass_time(run, testing_between(&run->random, 300, 800));
    const int64_t earlier_ms = run->total_ms[hit];
    hit == HIT_NATS ? hit_nats(run, zone_index, round % 2 == 1) : hit_server(run, hit, zone_index, round % 2 == 1);
    print_message("round %ld: %s %s of %s; play resumed after %" PRId64 " ms\n", round + 1,
                  round % 2 == 1 ? "froze" : "killed",
                  (const char *[]){"the owner", "the standby", "the NATS leader"}[hit], run->servers->zones[zone_index],
                  run->total_ms[hit] - earlier_ms);
    if (hit == HIT_NATS) {
        await_whole_nats(run);
    }
    FLEET_AWAIT(run->servers, is_whole(run));
}

static void set_out(trial *run) {
    fleet *servers = run->servers;
    fleet_start_nats(servers, FLEET_MAX_NODES, NULL);
    for (int i = 0; i < 2 * ZONES; i++) {
        server_require_tokens(&servers->servers[i]);
        fleet_launch(servers, i, (const char *[]){"ne", "nw", "se", "sw"}[i % ZONES]);
    }
    await_whole_nats(run);
    FLEET_AWAIT(servers, is_whole(run));
    traders_found(&run->guild, 1);
    run->guild.rests = true;
    for (int i = 0; i < TRADERS; i++) {
        trader *each = &run->guild.members[i];
        const token_text issued = token_issue(PROCESS_KEY, each->account, TOKEN_DEFAULT_LIFETIME_S);
        terrane_client_def def = terrane_client_def_default();
        def.address = servers->servers[i % 2 == 0 ? run->owners[i] : partner_of(run->owners[i])].address;
        def.token = issued.text;
        def.callbacks = trader_callbacks(each);
        assert_int_equal(terrane_client_create(&def, &each->client), TERRANE_OK);
    }
    servers->context = run;
    servers->waiting = play;
    FLEET_AWAIT(servers, traders_are_playing(&run->guild));
    traders_equip(&run->guild, ask_spawn_zone, run);
    run->guild.rests = false;
}

static void report(const trial *run, long rounds) {
    print_message("%ld rounds: %" PRIu64 " deeds confirmed, %" PRIu64 " refused and %" PRIu64 " unknown; %" PRIu64
                  " hand-overs\n",
                  rounds, run->guild.confirmed, run->guild.refused, run->guild.unknown, traders_handovers(&run->guild));
    for (victim hit = 0; hit < HIT_KINDS; hit++) {
        print_message("after %" PRId64 " faults of %s, play resumed in %" PRId64 " ms on average and %" PRId64
                      " ms at most\n",
                      run->rounds[hit], (const char *[]){"an owner", "a standby", "a NATS leader"}[hit],
                      run->total_ms[hit] / integer_max(run->rounds[hit], 1), run->slowest_ms[hit]);
    }
}

static void nothing_confirmed_is_lost_or_doubled(void **state) {
    const char *wanted = getenv("CLUSTER_ROUNDS");
    const long rounds = wanted != NULL ? strtol(wanted, NULL, 10) : 3;
    trial run = {.servers = *state, .random.state = 12};
    run.servers->arguments = WORDS("--snapshot-kb", "300");
    set_out(&run);
    for (long round = 0; round < rounds; round++) {
        run_round(&run, round);
    }
    run.guild.rests = true;
    FLEET_AWAIT(run.servers, traders_are_answered(&run.guild) && is_whole(&run));
    pass_time(&run, 500);
    traders_audit(&run.guild, ask_spawn_zone, &run);
    assert_ptr_equal(json_object_get(ask_spawn_zone(&run, "call get {\"key\":\"stale\"}"), "result"), json_null());
    for (int i = 0; i < ZONES; i++) {
        fleet_ask(run.servers, run.owners[i], "verify");
    }
    report(&run, rounds);
    assert_true(traders_handovers(&run.guild) > (uint64_t)rounds);
    run.servers->waiting = NULL;
    for (int i = 0; i < TRADERS; i++) {
        terrane_client_destroy(run.guild.members[i].client);
    }
    traders_free(&run.guild);
    for (int i = 0; i < 2 * ZONES; i++) {
        server_kill(&run.servers->servers[i]);
    }
    if (wanted != NULL && run.late_rounds > 0) {
        fail_msg("nothing was lost, but %" PRId64 " rounds took longer than %d ms for a server or %d ms for NATS",
                 run.late_rounds, OWNER_LIMIT_MS, NATS_LIMIT_MS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {FLEET_TEST(nothing_confirmed_is_lost_or_doubled)};
    return fleet_has_nats() ? cmocka_run_group_tests(tests, NULL, NULL) : 0;
}
