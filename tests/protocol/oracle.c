#include "oracle.h"

#include <math.h>

#define RADIANS_PER_ANGLE (6.283185307179586 / 65536)

metres oracle_metres(const yard *y, terrane_position position) {
    const terrane_vector units = yard_units(y, position);
    return (metres){(double)units.x / 65536, (double)units.y / 65536, (double)units.z / 65536};
}

static metres into_frame(metres point, metres origin, uint16_t yaw) {
    const double x = point.x - origin.x, z = point.z - origin.z, angle = yaw * RADIANS_PER_ANGLE;
    return (metres){x * cos(angle) - z * sin(angle), point.y - origin.y, x * sin(angle) + z * cos(angle)};
}

bool oracle_overlaps(const yard *y, const terrane_collider *collider, metres feet, double radius, double height,
                     double margin) {
    const terrane_shape *shape = collider->shapes->shapes;
    const double scale = collider->scale / 256.0 / 65536;
    const metres base = {shape->base.x * scale, shape->base.y * scale, shape->base.z * scale};
    const metres size = {shape->size.x * scale, shape->size.y * scale, shape->size.z * scale};
    const metres at =
        into_frame(into_frame(feet, oracle_metres(y, collider->position), collider->yaw), base, shape->yaw);
    if (at.y >= size.y + margin || at.y + height <= -margin) {
        return false;
    }
    if (shape->type == TERRANE_CYLINDER) {
        return hypot(at.x, at.z) < size.x / 2 + radius + margin;
    }
    /* The widest section that the body's height spans is a rectangle. A wedge's gets shorter toward its top. */
    const double cut = shape->type == TERRANE_WEDGE ? size.z * fmax(at.y - margin, 0) / size.y : 0;
    const double out_x = fabs(at.x) - size.x / 2, out_z = fmax(-size.z / 2 - at.z, at.z - (size.z / 2 - cut));
    return hypot(fmax(out_x, 0), fmax(out_z, 0)) + fmin(fmax(out_x, out_z), 0) < radius + margin;
}

static double ground_height(const yard *y, metres point) {
    const int64_t x = 2 * (int64_t)floor(point.x / 2), z = 2 * (int64_t)floor(point.z / 2);
    const double u = (point.x - (double)x) / 2, v = (point.z - (double)z) / 2;
    const double east = y->heights(y->context, x + 2, z), south = y->heights(y->context, x, z + 2);
    if (u + v <= 1) {
        return (y->heights(y->context, x, z) * (1 - u - v) + east * u + south * v) / 128;
    }
    return (y->heights(y->context, x + 2, z + 2) * (u + v - 1) + east * (1 - v) + south * (1 - u)) / 128;
}

bool oracle_is_buried(const yard *y, metres point, double margin) {
    for (size_t i = 0; i < y->count; i++) {
        if (y->shapes[i].type == TERRANE_CUTOUT && oracle_overlaps(y, &y->colliders[i], point, 0, 0, margin)) {
            return false;
        }
    }
    return point.y < ground_height(y, point) - margin;
}

double oracle_between(testing_random *random, double low, double high) {
    return low + (high - low) * (double)testing_between(random, 0, 1 << 20) / (1 << 20);
}

static int32_t noisy_heights(const void *range, int64_t x_m, int64_t z_m) {
    testing_random noise = {(uint64_t)x_m << 32 ^ (uint64_t)z_m};
    return (int32_t)testing_between(&noise, -*(const int32_t *)range, *(const int32_t *)range);
}

static uint16_t random_yaw(testing_random *random) {
    return (uint16_t)(testing_next(random) & (testing_chance(random, 30) ? 0xe000 : 0xffff));
}

static terrane_int3 random_units(testing_random *random, int64_t low, int64_t high) {
    const int64_t x = testing_between(random, low, high), y = testing_between(random, low, high);
    return (terrane_int3){(int32_t)x, (int32_t)y, (int32_t)testing_between(random, low, high)};
}

yard *oracle_random_yard(testing_random *random, int shape_count) {
    static const int32_t ranges[] = {0, 20, 100, 300, 1000};
    const terrane_column corner = terrane_position_column(place_random(random));
    yard *y = yard_create(corner, noisy_heights, &ranges[testing_between(random, 0, 4)]);
    for (int i = 0; i < shape_count; i++) {
        terrane_shape shape = {.type = (terrane_shape_type)testing_between(random, TERRANE_BOX, TERRANE_CUTOUT)};
        shape.base = random_units(random, -METRE, METRE);
        shape.size = random_units(random, METRE / 10, 4 * METRE);
        shape.size.x = testing_chance(random, 20) ? 64 : shape.size.x;
        shape.yaw = random_yaw(random);
        const terrane_int3 place = random_units(random, -10 * METRE, 10 * METRE);
        const uint16_t yaw = random_yaw(random), scale = (uint16_t)testing_between(random, 64, 512);
        yard_add_shape(y, shape, (terrane_vector){place.x, place.y / 4 - METRE, place.z}, yaw, scale);
    }
    return y;
}
