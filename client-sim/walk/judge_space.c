/* The checks on where things were: the way, precision, rebases and the ground's triangles. */
#include <inttypes.h>
#include <math.h>

#include "judge.h"
#include "process.h"

#define UNIT_M (1.0 / TERRANE_UNITS_PER_M)

void judge_trail(const journal *notes, report *out) {
    const trail_notes *trail = &notes->trail;
    out->heading = "The way";
    report_check(out, "distance_walked",
                 trail->came_home && trail->trip_units >= trail->asked_units &&
                     2 * trail->farthest_units >= trail->asked_units,
                 "%.1f km at %.0f m/s, to %.3f km from home and %s", units_as_m(trail->trip_units) / 1000,
                 units_as_m(trail->trip_units) * (double)US_PER_S / (double)trail->duration_us,
                 units_as_m(trail->farthest_units) / 1000, trail->came_home ? "back to the very spot" : "not back");
    report_check(out, "never_teleported", trail->teleports == 0 && trail->stray_steps == 0,
                 "%" PRId64 " inputs, of which %" PRId64 " ended elsewhere than asked; %" PRId64 " teleports",
                 trail->steps, trail->stray_steps, trail->teleports);
    report_check(out, "every_cell_seen", trail->cells_entered > 0 && trail->cells_unseen == 0,
                 "%" PRId64 " cells entered; %" PRId64 " steps touched one that was not in the client's mirror",
                 trail->cells_entered, trail->cells_unseen);
    report_check(out, "negative_coordinates", trail->least_x_units < 0 && trail->least_z_units < 0,
                 "down to x = %.0f m and z = %.0f m", units_as_m(trail->least_x_units),
                 units_as_m(trail->least_z_units));
    report_check(out, "prediction_exact", trail->corrections == 0,
                 "the server corrected the client's prediction %" PRId64 " times", trail->corrections);
}

static double step_error_m(const fine_step *step, const double from_m[3], const double to_m[3]) {
    return fmax(fabs(to_m[0] - from_m[0] - step->x_mm / 1000.0), fabs(to_m[2] - from_m[2] - step->z_mm / 1000.0));
}

static double client_error_m(const fine_step *step, terrane_position from, terrane_position to) {
    double from_m[3], to_m[3];
    terrane_position_metres(from, from_m);
    terrane_position_metres(to, to_m);
    return step_error_m(step, from_m, to_m);
}

static bool ends_agree(const standpoint *point) {
    double client_m[3];
    terrane_position_metres(point->confirmed, client_m);
    return client_m[0] == point->server_m[0] && client_m[1] == point->server_m[1] && client_m[2] == point->server_m[2];
}

void judge_precision(const journal *notes, report *out) {
    double server_m = 0, client_m = 0;
    int agreed = 0;
    for (const fine_step *step = notes->fine_steps; step < notes->fine_steps + FINE_STEPS; step++) {
        server_m = fmax(server_m, step_error_m(step, step->from.server_m, step->to.server_m));
        client_m = fmax(client_m, client_error_m(step, step->from.predicted, step->to.predicted));
        client_m = fmax(client_m, client_error_m(step, step->from.confirmed, step->to.confirmed));
        agreed += ends_agree(&step->to);
    }
    const double *place_m = notes->fine_steps[0].to.server_m;
    out->heading = "b. Precision far from home";
    report_check(out, "millimetre_on_server", server_m <= UNIT_M,
                 "%d steps of 1 mm were off by at most %.4f mm; 2^-16 m is %.4f mm", FINE_STEPS, server_m * 1000,
                 UNIT_M * 1000);
    report_check(out, "millimetre_on_client", client_m <= UNIT_M,
                 "the same steps, predicted and confirmed, were off by at most %.4f mm", client_m * 1000);
    report_check(out, "server_and_client_agree", agreed == FINE_STEPS,
                 "to the bit after %d of %d steps, the first to x = %.6f m, z = %.6f m", agreed, FINE_STEPS, place_m[0],
                 place_m[2]);
}

void judge_rebases(const journal *notes, report *out) {
    const rebase_notes *seen = &notes->rebases;
    out->heading = "c. Origin rebases";
    report_check(out, "rebase_keeps_objects", seen->rebases > 0 && seen->objects_lost == 0 && seen->miscounts == 0,
                 "%" PRId64 " rebases lost %" PRId64 " objects; after %" PRId64
                 " the mirror and the callbacks disagreed",
                 seen->rebases, seen->objects_lost, seen->miscounts);
    report_check(out, "rebase_keeps_distances",
                 seen->objects_compared > 0 && seen->objects_shifted == 0 && seen->floats_wrong == 0,
                 "of %" PRId64 " objects, %" PRId64 " moved against the rest and %" PRId64 " had wrong local floats",
                 seen->objects_compared, seen->objects_shifted, seen->floats_wrong);
}

void judge_coverage(const journal *notes, report *out) {
    const survey_notes *surveys = &notes->surveys;
    const coverage *total = &surveys->total;
    const bool complete = surveys->finished == surveys->begun && total->triangles > 0;
    out->heading = "g. Levels of detail";
    report_check(out, "seams_match", complete && total->seam_edges > 0 && total->cracks == 0,
                 "%" PRId64 " edges between levels had the same vertices on both sides; %" PRId64 " cracks",
                 total->seam_edges, total->cracks);
    report_check(out, "view_covered_once",
                 complete && total->flipped == 0 && total->cover_errors == 0 && total->tiles_undrawn == 0,
                 "%" PRId64 " of %" PRId64 " views meshed, %" PRId64 " tiles, %" PRId64 " triangles: %" PRId64
                 " gaps or overlaps, %" PRId64 " flipped, %" PRId64 " tiles missing at rest",
                 surveys->finished, surveys->begun, total->tiles, total->triangles, total->cover_errors, total->flipped,
                 total->tiles_undrawn);
}
