/* The cost of one step of a person who wanders through a forest on hills, beside a lookup of the ground's height. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "report.h"
#include "terrane/move.h"
#include "testing.h"

#define METRE TERRANE_UNITS_PER_M
#define SIDE 8 /* In columns. */
#define TRUNKS 120
#define ROCKS 10
#define BODIES 1000
#define TICKS 400
#define TICKS_PER_HEADING 40

typedef struct {
    terrane_ground *grounds[SIDE][SIDE];
    terrane_obstacles *obstacles[SIDE][SIDE];
    double planting_ns;
} forest;

static double thread_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static const terrane_ground *ground_of(void *context, terrane_column column) {
    return ((forest *)context)->grounds[column.z][column.x];
}

static const terrane_obstacles *obstacles_of(void *context, terrane_column column) {
    return ((forest *)context)->obstacles[column.z][column.x];
}

/* Slopes of up to about 35 degrees. */
static terrane_ground *raise_hills(terrane_column column) {
    terrane_ground *ground = terrane_ground_create((terrane_tile){0, column.x, column.z});
    const int quads = terrane_tile_quads(0);
    int32_t *next = ground->heights;
    for (int row = -1; row <= quads + 1; row++) {
        for (int i = -1; i <= quads + 1; i++) {
            const double x = 2.0 * (column.x * quads + i), z = 2.0 * (column.z * quads + row);
            *next++ = (int32_t)(128 * (40 + 20 * sin(x / 50) * cos(z / 60) + sin(x / 4 + z / 7)));
        }
    }
    return ground;
}

static terrane_position somewhere_in(const terrane_ground *ground, testing_random *random) {
    terrane_vector place = {ground->tile.x * TERRANE_CELL_UNITS, 0, ground->tile.z * TERRANE_CELL_UNITS};
    place.x += testing_between(random, 0, TERRANE_CELL_UNITS - 1);
    place.z += testing_between(random, 0, TERRANE_CELL_UNITS - 1);
    place.y = terrane_ground_height(ground, terrane_position_from_units(place));
    return terrane_position_from_units(place);
}

static void plant(forest *wood, terrane_column column, testing_random *random) {
    static const terrane_shape trunk = {TERRANE_CYLINDER, {0, -METRE, 0}, {METRE * 3 / 5, 9 * METRE, METRE * 3 / 5}, 0};
    static const terrane_shape rock = {TERRANE_BOX, {0, -METRE, 0}, {2 * METRE, 2 * METRE, METRE * 3 / 2}, 0};
    static const terrane_shape_list trunks = {.shapes = &trunk, .count = 1}, rocks = {.shapes = &rock, .count = 1};
    terrane_ground *ground = wood->grounds[column.z][column.x] = raise_hills(column);
    terrane_collider colliders[TRUNKS + ROCKS];
    for (size_t i = 0; i < TRUNKS + ROCKS; i++) {
        colliders[i] = (terrane_collider){.id = i + 1, .shapes = i < TRUNKS ? &trunks : &rocks};
        colliders[i].position = somewhere_in(ground, random);
        colliders[i].yaw = (uint16_t)testing_next(random);
        colliders[i].scale = (uint16_t)testing_between(random, 200, 330);
    }
    const double start_ns = thread_ns();
    wood->obstacles[column.z][column.x] = terrane_obstacles_create(column, colliders, TRUNKS + ROCKS);
    wood->planting_ns += thread_ns() - start_ns;
}

static double step_all(const terrane_scene *scene, terrane_body *bodies, const terrane_input *inputs) {
    const terrane_move_def def = terrane_move_def_default();
    const double start_ns = thread_ns();
    for (size_t i = 0; i < BODIES; i++) {
        if (terrane_move(&bodies[i], &def, inputs[i], scene) != TERRANE_OK) {
            abort();
        }
    }
    return thread_ns() - start_ns;
}

static double look_up_all(forest *wood, const terrane_body *bodies, size_t *grounded) {
    const double start_ns = thread_ns();
    for (size_t i = 0; i < BODIES; i++) {
        const terrane_position at = bodies[i].position;
        const int64_t height = terrane_ground_height(wood->grounds[at.cell.z][at.cell.x], at);
        *grounded += height == at.cell.y * TERRANE_CELL_UNITS + at.offset.y;
    }
    return thread_ns() - start_ns;
}

int main(void) {
    static forest wood;
    static terrane_body bodies[BODIES];
    static terrane_input inputs[BODIES];
    testing_random random = {1};
    for (int i = 0; i < SIDE * SIDE; i++) {
        plant(&wood, (terrane_column){i % SIDE, i / SIDE}, &random);
    }
    for (size_t i = 0; i < BODIES; i++) {
        bodies[i].position = somewhere_in(wood.grounds[i % SIDE][i / SIDE % SIDE], &random);
    }
    const int64_t edge = SIDE * TERRANE_CELL_UNITS - 1;
    const terrane_scene scene = {&wood, ground_of, obstacles_of, 8 * METRE, 0, {0, 0, edge, edge}, {0}};

    double step_ns = 0, lookup_ns = 0;
    size_t grounded = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        for (size_t i = 0; i < BODIES && tick % TICKS_PER_HEADING == 0; i++) {
            const uint16_t yaw = (uint16_t)testing_next(&random);
            const terrane_vector way = terrane_vector_turn((terrane_vector){0, 0, -METRE}, yaw);
            inputs[i] = (terrane_input){.x_units = (int32_t)way.x, .z_units = (int32_t)way.z, .yaw = yaw};
        }
        step_ns += step_all(&scene, bodies, inputs) / (BODIES * TICKS);
        lookup_ns += look_up_all(&wood, bodies, &grounded) / (BODIES * TICKS);
    }

    report table = report_begin("A mover in a forest, by thread CPU time");
    report_add(&table, (report_row){"step", "ns", step_ns, "ground lookup", lookup_ns, REPORT_UNDER, 1000});
    report_add(&table, (report_row){.figure = "steps that end on the ground",
                                    .unit = "%",
                                    .measured = 100.0 * (double)grounded / (BODIES * TICKS)});
    report_add(&table, (report_row){.figure = "making a column's obstacles",
                                    .unit = "us",
                                    .measured = wood.planting_ns / (SIDE * SIDE) / 1000});
    for (int i = 0; i < SIDE * SIDE; i++) {
        terrane_ground_destroy(wood.grounds[i / SIDE][i % SIDE]);
        terrane_obstacles_destroy(wood.obstacles[i / SIDE][i % SIDE]);
    }
    return report_end(&table);
}
