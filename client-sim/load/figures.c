#include "figures.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#include "process.h"

#define IP_AND_UDP_HEADER_BYTES 28
#define MAX_OWN_CPU_SHARE 0.95

static int64_t own_cpu_us(void) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return used.tv_sec * US_PER_S + used.tv_nsec / 1000;
}

reading figures_read(herd *group, double tick_window_s) {
    reading now = {.status = admin_link_ask(&group->server->admin, group->why, "status %.3f", tick_window_s)};
    now.at_us = process_now_us();
    now.own_cpu_us = own_cpu_us();
    for (size_t i = 0; i < group->dialled; i++) {
        const terrane_client *client = group->bots[i].client;
        const terrane_stats stats = terrane_client_stats(client);
        now.mover_updates += stats.mover_updates;
        now.mover_bytes += stats.mover_bytes;
        now.height_bytes += probe_height_bytes(client);
        now.tile_bytes += probe_tile_bytes(client);
        link_traffic_add(&now.traffic, probe_traffic(client));
    }
    return now;
}

static double number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static double growth(const reading *first, const reading *last, const char *key) {
    return number(last->status, key) - number(first->status, key);
}

static void set_ratio(json_t *figures, const char *key, double dividend, double divisor) {
    json_object_set_new(figures, key, json_real(divisor > 0 ? round(dividend / divisor * 1000) / 1000 : 0));
}

static void set_count(json_t *figures, const char *key, double count) {
    json_object_set_new(figures, key, json_integer(llround(count)));
}

static int compare_numbers(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

/* By nearest rank, and 0 if there is none. */
static json_t *summarize(double *values, size_t count) {
    if (count == 0) {
        return json_pack("{s:f, s:f, s:f}", "p50", 0.0, "p99", 0.0, "max", 0.0);
    }
    qsort(values, count, sizeof *values, compare_numbers);
    return json_pack("{s:f, s:f, s:f}", "p50", values[(count * 50 + 99) / 100 - 1], "p99",
                     values[(count * 99 + 99) / 100 - 1], "max", values[count - 1]);
}

static void add_traffic(json_t *figures, const reading *first, const reading *last, double bots, double seconds) {
    const double client_ticks = bots * growth(first, last, "tick");
    const double down = (double)(last->traffic.received_datagrams - first->traffic.received_datagrams);
    const double down_bytes = (double)(last->traffic.received_bytes - first->traffic.received_bytes);
    const double up = (double)(last->traffic.sent_datagrams - first->traffic.sent_datagrams);
    const double up_bytes = (double)(last->traffic.sent_bytes - first->traffic.sent_bytes);
    const double tile_bytes = (double)(last->tile_bytes - first->tile_bytes);
    const double updates = (double)(last->mover_updates - first->mover_updates), per_kbit = bots * seconds * 1000 / 8;
    set_ratio(figures, "updates_per_client_tick", updates, client_ticks);
    const double mover_bytes = (double)(last->mover_bytes - first->mover_bytes);
    set_ratio(figures, "bytes_per_update", mover_bytes, updates);
    set_ratio(figures, "bytes_per_update_on_ground", mover_bytes - (double)(last->height_bytes - first->height_bytes),
              updates);
    set_ratio(figures, "kbit_per_client", down_bytes + down * IP_AND_UDP_HEADER_BYTES - tile_bytes, per_kbit);
    set_ratio(figures, "tile_kbit_per_client", tile_bytes, per_kbit);
    set_ratio(figures, "upstream_kbit_per_client", up_bytes + up * IP_AND_UDP_HEADER_BYTES, per_kbit);
    set_ratio(figures, "datagrams_per_client_tick", down, client_ticks);
    set_ratio(figures, "bytes_per_datagram", down_bytes, down);
    set_ratio(figures, "upstream_datagrams_per_client_tick", up, client_ticks);
    set_ratio(figures, "upstream_bytes_per_datagram", up_bytes, up);
}

static void add_server(json_t *figures, const reading *first, const reading *last, double bots, double seconds) {
    const double ticks = growth(first, last, "tick"), cpu_s = growth(first, last, "cpu_s");
    set_ratio(figures, "server_cpu_us_per_client_tick", cpu_s * (double)US_PER_S, bots * ticks);
    set_ratio(figures, "server_cores", cpu_s, seconds);
    set_count(figures, "server_rss_anon_bytes", number(last->status, "rss_anon_bytes"));
    json_object_set(figures, "tick_ms", json_object_get(last->status, "tick_ms"));
    set_count(figures, "ticks", ticks);
    set_count(figures, "late_ticks", growth(first, last, "late_ticks"));
    set_count(figures, "ground_waits", growth(first, last, "ground_waits"));
}

static void add_bots(json_t *figures, herd *group, double own_cpu_s, double seconds) {
    herd_counts *counts = &group->counts;
    const double bot_seconds = (double)group->count * seconds;
    size_t connected = 0;
    for (size_t i = 0; i < group->dialled; i++) {
        connected += terrane_client_state(group->bots[i].client) == TERRANE_PLAYING || group->bots[i].was_dropped;
    }
    set_count(figures, "bots_connected", (double)connected);
    set_count(figures, "disconnects", (double)counts->disconnects);
    set_count(figures, "reconnects", (double)counts->reconnects);
    set_ratio(figures, "inputs_per_client_tick", (double)counts->inputs, bot_seconds * TERRANE_TICK_HZ);
    set_ratio(figures, "speed_m_per_s", counts->walked_m, bot_seconds);
    set_count(figures, "actions", (double)counts->action_ms.count);
    set_count(figures, "actions_refused", (double)counts->refusals);
    json_object_set_new(figures, "action_ms", summarize(counts->action_ms.items, counts->action_ms.count));
    set_count(figures, "nearest_missed", (double)counts->seen.nearest_missed);
    set_count(figures, "longest_unsent_ticks", (double)counts->seen.longest_unsent_ticks);
    set_count(figures, "ground_missing", (double)counts->seen.ground_missing);
    set_ratio(figures, "bots_cores", own_cpu_s, seconds);
    json_object_set_new(
        figures, "bots_kept_up",
        json_boolean(counts->longest_delay_us <= 2 * TERRANE_TICK_US && own_cpu_s <= seconds * MAX_OWN_CPU_SHARE));
}

json_t *figures_between(const reading *first, const reading *last, herd *group) {
    const double seconds = (double)(last->at_us - first->at_us) / (double)US_PER_S;
    json_t *figures = json_pack("{s:s}", "scenario", group->plan->name);
    set_ratio(figures, "seconds", seconds, 1);
    add_bots(figures, group, (double)(last->own_cpu_us - first->own_cpu_us) / (double)US_PER_S, seconds);
    add_server(figures, first, last, (double)group->count, seconds);
    add_traffic(figures, first, last, (double)group->count, seconds);
    return figures;
}

static void print_times(const char *label, const json_t *times) {
    printf("%-10s%.1f ms median, %.1f ms p99, %.1f ms at most", label, number(times, "p50"), number(times, "p99"),
           number(times, "max"));
}

void figures_print(const json_t *f) {
    printf("%s: %.0f bots for %.1f s, with %.0f disconnects. All were playing after %.1f s.\n\n",
           json_string_value(json_object_get(f, "scenario")), number(f, "bots_connected"), number(f, "seconds"),
           number(f, "disconnects"), number(f, "login_s"));
    printf("server    %.1f us of CPU per client and tick, %.2f cores, %.0f MB\n",
           number(f, "server_cpu_us_per_client_tick"), number(f, "server_cores"),
           number(f, "server_rss_anon_bytes") / 1e6);
    print_times("ticks", json_object_get(f, "tick_ms"));
    printf("; %.0f of %.0f late\n", number(f, "late_ticks"), number(f, "ticks"));
    if (number(f, "actions") + number(f, "actions_refused") > 0) {
        print_times("actions", json_object_get(f, "action_ms"));
        printf("; %.0f done, %.0f refused, %.0f reconnects\n", number(f, "actions"), number(f, "actions_refused"),
               number(f, "reconnects"));
    }
    printf("a client  %.1f kbit/s and %.1f of tiles; %.1f updates a tick, of %.2f bytes\n",
           number(f, "kbit_per_client"), number(f, "tile_kbit_per_client"), number(f, "updates_per_client_tick"),
           number(f, "bytes_per_update"));
    printf("walking   %.1f m/s, with %.0f waits for ground\n", number(f, "speed_m_per_s"),
           number(f, "ground_waits") + number(f, "ground_missing"));
    printf("mirrors   %.0f objects agree with the server; no mover went unsent for over %.0f ticks,\n"
           "          and the nearest %d missed %.0f updates\n",
           number(f, "mirror_objects"), number(f, "longest_unsent_ticks"), WITNESS_NEAREST,
           number(f, "nearest_missed"));
    printf("bots      %.2f cores\n", number(f, "bots_cores"));
}
