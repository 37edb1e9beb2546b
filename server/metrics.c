#include "metrics.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "footprint.h"
#include "log.h"

static void declare(buffer *out, const char *name, const char *type, const char *help) {
    buffer_print(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

/* By Prometheus's convention, a counter's name says so. */
static const char *type_of(const char *name) {
    return strstr(name, "_total") != NULL ? "counter" : "gauge";
}

static void put(buffer *out, const char *name, double value, const char *help) {
    declare(out, name, type_of(name), help);
    buffer_print(out, "%s %.16g\n", name, value);
}

typedef struct {
    const char *label_value;
    double value;
} sample;

/* The samples end with one that has no label. */
static void put_family(buffer *out, const char *name, const char *label, const char *help, const sample *samples) {
    declare(out, name, type_of(name), help);
    for (; samples->label_value != NULL; samples++) {
        buffer_print(out, "%s{%s=\"%s\"} %.16g\n", name, label, samples->label_value, samples->value);
    }
}

static double seconds(uint64_t duration_ns) {
    return (double)duration_ns / 1e9;
}

static void put_histogram(buffer *out, const char *name, const histogram *durations, const char *help) {
    declare(out, name, "histogram", help);
    uint64_t count = 0;
    for (int i = 0; i < HISTOGRAM_BOUNDS; i++) {
        count += durations->counts[i];
        buffer_print(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, seconds(histogram_bounds_us[i] * 1000), count);
    }
    count += durations->counts[HISTOGRAM_BOUNDS];
    buffer_print(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n%s_sum %.9f\n%s_count %" PRIu64 "\n", name, count, name,
                 seconds(durations->sum_ns), name, count);
}

static void put_ticks(const metric_sources *from, buffer *out) {
    const game_times times = game_get_times(from->server);
    put_histogram(out, "terrane_tick_duration_seconds", &times.ticks, "How long ticks took.");
    put_family(out, "terrane_tick_phase_seconds_total", "phase", "The loop's time in each phase.",
               (sample[]){{"receive", seconds(times.phase_ns[PHASE_RECEIVE])},
                          {"simulate", seconds(times.phase_ns[PHASE_SIMULATE])},
                          {"send", seconds(times.phase_ns[PHASE_SEND])},
                          {"unload", seconds(times.phase_ns[PHASE_UNLOAD])},
                          {"jobs", seconds(times.phase_ns[PHASE_JOBS])},
                          {0}});
    put(out, "terrane_late_ticks_total", (double)from->events->late_ticks, "Ticks that ended after the next was due.");
}

static void put_sessions(const metric_sources *from, buffer *out) {
    static const char *const reasons[NET_REASONS] = {
        [TERRANE_REASON_VERSION] = "version",   [TERRANE_REASON_FULL] = "full",
        [TERRANE_REASON_REPLACED] = "replaced", [TERRANE_REASON_MALFORMED] = "malformed",
        [TERRANE_REASON_BAD_NAME] = "bad_name", [TERRANE_REASON_STOPPING] = "stopping",
        [TERRANE_REASON_SLOW] = "slow",         [TERRANE_REASON_ERROR] = "error",
        [TERRANE_REASON_TOKEN] = "token",       [TERRANE_REASON_BANNED] = "banned",
        [TERRANE_REASON_KICKED] = "kicked",     [TERRANE_REASON_FLOODING] = "flooding",
        [TERRANE_REASON_TAMPERED] = "tampered", [TERRANE_REASON_UNAVAILABLE] = "unavailable"};
    const net_stats stats = net_get_stats(game_net(from->server));
    sample refusals[NET_REASONS] = {0};
    for (int reason = TERRANE_REASON_NONE + 1; reason < NET_REASONS; reason++) {
        refusals[reason - 1] = (sample){reasons[reason], (double)stats.refusals[reason]};
    }
    put(out, "terrane_max_players", from->max_players, "How many can play at once.");
    put(out, "terrane_logins_total", (double)stats.logins, "Logins that were completed.");
    put_family(out, "terrane_refusals_total", "reason", "Connections that the server refused or ended.", refusals);
    put_family(out, "terrane_actions_total", "result", "Players' actions that were answered.",
               (sample[]){{"ok", (double)stats.actions_done}, {"refused", (double)stats.actions_refused}, {0}});
    put(out, "terrane_sent_bytes_total", (double)stats.sent_bytes, "Of messages to clients.");
    put(out, "terrane_received_bytes_total", (double)stats.received_bytes, "Of messages from clients.");
}

static void put_world(const metric_sources *from, buffer *out) {
    const world *w = game_world(from->server);
    const world_stats stats = world_get_stats(w);
    size_t fenced;
    world_fences(w, &fenced);
    put(out, "terrane_world_time_seconds", (double)world_get_clock(w).now_us / 1e6, "World time.");
    put(out, "terrane_players", (double)stats.players, "Players who are online.");
    put(out, "terrane_cells_loaded", (double)stats.cells_loaded, "Cells that players watch.");
    put(out, "terrane_cells_in_memory", (double)stats.cells_in_memory, "Cells in memory, watched or not.");
    put(out, "terrane_objects_in_memory", (double)stats.objects_in_memory, "Objects in memory.");
    put(out, "terrane_cells_fenced", (double)fenced, "Cells that were found damaged.");
    put(out, "terrane_diffs", (double)stats.stored.diffs, "Stored differences from the base world.");
    put(out, "terrane_diff_bytes", (double)stats.stored.diff_bytes, "What the diffs take.");
    put(out, "terrane_orphans", (double)stats.stored.orphans, "Diffs whose object is gone from the base world.");
    put(out, "terrane_disk_failing", stats.disk_failure != NULL, "1 while the disk makes it refuse changes.");
    put(out, "terrane_timers_run_total", (double)stats.timers_run, "Timers that have run.");
    put(out, "terrane_timers_scheduled", (double)stats.timers_scheduled, "Objects in memory that have a timer.");
    put(out, "terrane_script_errors_total", (double)rules_error_count(from->scripts), "Lua handlers that failed.");
    put_family(out, "terrane_queue_depth", "queue", "Jobs and reads that wait.",
               (sample[]){{"commands", (double)stats.commands_ready},
                          {"timers", (double)stats.timers_ready},
                          {"blocked", (double)stats.jobs_blocked},
                          {"replies", (double)stats.jobs_unanswered},
                          {"reads", (double)store_reads_under_way(from->storage)},
                          {0}});
}

static void put_commits(const metric_sources *from, buffer *out) {
    const commit_stats stats = store_get_commit_stats(from->storage);
    put_histogram(out, "terrane_commit_delay_seconds", &stats.delays, "From the end of a tick until it was durable.");
    put(out, "terrane_commit_pending_bytes", (double)stats.pending_bytes, "Changes that are not durable yet.");
    put(out, "terrane_commit_pending_age_seconds", seconds(stats.pending_age_ns), "How long the oldest has waited.");
}

static void put_process(const metric_sources *from, buffer *out) {
    const footprint memory = footprint_measure();
    put_family(out, "terrane_build_info", "version", "Always 1.", (sample[]){{TERRANE_VERSION, 1}, {0}});
    put_family(out, "terrane_memory_bytes", "type", "Resident memory.",
               (sample[]){{"anon", (double)memory.anon_bytes}, {"mapped", (double)memory.mapped_bytes}, {0}});
    put(out, "terrane_log_lines_dropped_total", (double)log_dropped_count(), "By the log's rate limit.");
    put(out, "process_cpu_seconds_total", (double)clock() / CLOCKS_PER_SEC, "Processor time of all threads.");
    put(out, "process_start_time_seconds", (double)from->started_s, "When the process started, since 1970.");
}

static void put_cluster(const metric_sources *from, buffer *out) {
    const member_stats stats = member_get_stats(from->cluster);
    const border_stats traffic = stats.traffic;
    put(out, "terrane_cluster_owner", stats.is_owner, "1 for a zone's owner, and 0 for a standby.");
    put(out, "terrane_cluster_lag_seconds", (double)stats.lag_ms / 1000, "Of an owner's commits, or a standby's copy.");
    put(out, "terrane_cluster_zones_down", (double)stats.zones_down, "Zones in which this server hears no owner.");
    put(out, "terrane_cluster_letters_waiting", (double)traffic.letters_waiting, "In the outbox.");
    put_family(out, "terrane_cluster_handovers_total", "direction", "Players handed over.",
               (sample[]){{"in", (double)traffic.arrivals}, {"out", (double)traffic.departures}, {0}});
    put_family(out, "terrane_cluster_bytes_total", "direction", "Of messages between zones.",
               (sample[]){{"in", (double)traffic.received_bytes}, {"out", (double)traffic.sent_bytes}, {0}});
}

void metrics_write(const metric_sources *from, buffer *out) {
    if (from->server != NULL) {
        put_ticks(from, out);
        put_sessions(from, out);
        put_world(from, out);
        put_commits(from, out);
    }
    if (from->cluster != NULL) {
        put_cluster(from, out);
    }
    put_process(from, out);
}
