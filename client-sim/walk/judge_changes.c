/* The checks on what was changed: that it lasted, and what it took to store. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "expected.h"
#include "judge.h"

typedef struct {
    size_t looked_at, kept;
    const change *first_lost;
} tally;

static bool is_kept(const change *made, const sighting *seen) {
    if (made->sort == CHANGE_DESTROYED) {
        return !seen->present;
    }
    if (!seen->present || strcmp(seen->kind, made->kind) != 0 ||
        !terrane_position_equal(seen->position, made->position) ||
        memcmp(&seen->rotation, &made->rotation, sizeof made->rotation) != 0) {
        return false;
    }
    if (made->sort == CHANGE_KILLED) {
        return expected_ending_allows(made->made, ENEMY_RETURN_US, seen->time_us, seen->value == 1);
    }
    return made->sort != CHANGE_OPENED || seen->value == 1;
}

/* CHANGE_SORTS counts every sort. */
static tally count_kept(const journal *notes, change_sort sort, look when) {
    tally result = {0};
    for (const change *made = notes->changes; made < notes->changes + notes->change_count; made++) {
        if (made->seen[when].taken && (made->sort == sort || sort == CHANGE_SORTS)) {
            const bool kept = is_kept(made, &made->seen[when]);
            result.looked_at++;
            result.kept += kept;
            result.first_lost = result.first_lost || kept ? result.first_lost : made;
        }
    }
    return result;
}

static void report_tally(report *out, const char *name, tally count, bool also, const char *claim) {
    char lost[96] = "";
    if (count.first_lost) {
        snprintf(lost, sizeof lost, "; %s %" PRIu64 " was not", count.first_lost->kind, count.first_lost->id);
    }
    report_check(out, name, also && count.looked_at > 0 && count.kept == count.looked_at, "%zu of %zu %s%s", count.kept,
                 count.looked_at, claim, lost);
}

static const char *life_of(const sighting *enemy) {
    return !enemy->present ? "missing" : enemy->value == 1 ? "alive" : "dead";
}

static void judge_timed_flag(const journal *notes, report *out) {
    const return_notes *late = &notes->late_return;
    const change *death = &notes->changes[late->change_index];
    char claim[160];
    snprintf(claim, sizeof claim, "killed enemies kept their time; one was %s after %.6f s and %s after %.6f s",
             life_of(&late->before), (double)(late->before.time_us - death->made.to_us) / 1e6, life_of(&late->after),
             (double)(late->after.time_us - death->made.to_us) / 1e6);
    report_tally(out, "timed_flag_survives", count_kept(notes, CHANGE_KILLED, LOOK_HOME),
                 is_kept(death, &late->before) && is_kept(death, &late->after) && late->after.value == 1, claim);
}

static void judge_restart(const journal *notes, report *out) {
    static const char name[] = "restart_keeps_changes";
    if (!notes->own_server) {
        report_skip(out, name, "only a server that the walk started is killed and restarted; run without --server");
        return;
    }
    char claim[160];
    snprintf(claim, sizeof claim, "changes were there after kill -9; world time went from %.0f s to %.0f s",
             (double)notes->before_restart_us / 1e6, (double)notes->after_restart_us / 1e6);
    report_tally(out, name, count_kept(notes, CHANGE_SORTS, LOOK_RESTARTED),
                 notes->before_restart_us == notes->after_restart_us, claim);
}

void judge_changes(const journal *notes, report *out) {
    const storage_notes *storage = &notes->storage;
    out->heading = "a. Changes, seen again at home";
    report_check(out, "cells_were_unloaded", storage->cells_still_loaded == 0 && storage->cells_still_in_view == 0,
                 "at the far point, of %" PRId64 " changed cells the server held %" PRId64 " and the client %" PRId64,
                 storage->cells, storage->cells_still_loaded, storage->cells_still_in_view);
    report_tally(out, "flag_survives", count_kept(notes, CHANGE_OPENED, LOOK_HOME), true, "opened chests were open");
    judge_timed_flag(notes, out);
    report_tally(out, "move_survives", count_kept(notes, CHANGE_MOVED, LOOK_HOME), true,
                 "moved crates had exactly their new position and rotation");
    report_tally(out, "destruction_survives", count_kept(notes, CHANGE_DESTROYED, LOOK_HOME), true,
                 "destroyed trees and rocks were gone");
    report_tally(out, "building_survives", count_kept(notes, CHANGE_BUILT, LOOK_HOME), true,
                 "built objects had their id, kind, position and rotation");
    judge_restart(notes, out);
}

/* Where time runs, a timer may remove a diff at any moment. */
static bool stored_nothing(const journal *notes, store_size before, store_size after) {
    return notes->own_server ? after.diffs == before.diffs && after.diff_bytes == before.diff_bytes
                             : after.diffs <= before.diffs && after.diff_bytes <= before.diff_bytes;
}

void judge_storage(const journal *notes, report *out) {
    const storage_notes *storage = &notes->storage;
    const int64_t diffs = storage->after_changes.diffs - storage->before_changes.diffs;
    const int64_t bytes = storage->after_changes.diff_bytes - storage->before_changes.diff_bytes;
    out->heading = "f. Storage";
    report_check(out, "diffs_smaller_than_save",
                 storage->cell_diff_bytes > 0 && storage->cell_diff_bytes < storage->cell_full_bytes,
                 "%" PRId64 " bytes of diffs against %" PRId64 " for a full save of their %" PRId64
                 " cells; %d changes added %" PRId64 " diffs and %.1f bytes a change",
                 storage->cell_diff_bytes, storage->cell_full_bytes, storage->cells, WALK_CHANGES, diffs,
                 (double)bytes / WALK_CHANGES);
    report_check(out, "walking_stores_nothing",
                 stored_nothing(notes, storage->leg_start[0], storage->leg_end[0]) &&
                     stored_nothing(notes, storage->leg_start[1], storage->leg_end[1]),
                 "diffs went from %" PRId64 " to %" PRId64 " on the way out, and from %" PRId64 " to %" PRId64
                 " on the way home",
                 storage->leg_start[0].diffs, storage->leg_end[0].diffs, storage->leg_start[1].diffs,
                 storage->leg_end[1].diffs);

    const subject *grass = &notes->subjects[SUBJECT_GRASS];
    const bool recovered = grass->seen[LOOK_HOME].present && grass->seen[LOOK_HOME].value == 0;
    report_check(out, "ephemeral_not_stored",
                 grass->at_start.value == 1 && recovered &&
                     stored_nothing(notes, storage->before_trample, storage->after_trample),
                 "grass %s trampled, which stored %" PRId64 " bytes, and %s again at the return",
                 grass->at_start.value == 1 ? "was" : "was not",
                 storage->after_trample.diff_bytes - storage->before_trample.diff_bytes,
                 recovered ? "stood" : "did not stand");
}
