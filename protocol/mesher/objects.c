/* Each kind is made once into a model in metres, with normals, and each object is a turned and scaled copy of it. */
#include <assert.h>
#include <math.h>

#include "mesher/grid.h"
#include "mesher/room.h"
#include "private/far.h"

#define BILLBOARD_FACES 4 /* Two crossed quads, each seen from both sides. */
#define TURN_ONE (INT64_C(1) << 30)

static terrane_vector vertex_vector(terrane_far_vertex vertex) {
    return (terrane_vector){vertex.x, vertex.y, vertex.z};
}

/* Its length is twice the triangle's area. */
static terrane_vector triangle_normal(const terrane_far_shape *shape, uint32_t first_index) {
    const terrane_vector a = vertex_vector(shape->vertices[shape->indices[first_index]]);
    const terrane_vector b = vertex_vector(shape->vertices[shape->indices[first_index + 1]]);
    const terrane_vector c = vertex_vector(shape->vertices[shape->indices[first_index + 2]]);
    const terrane_vector u = {b.x - a.x, b.y - a.y, b.z - a.z}, v = {c.x - a.x, c.y - a.y, c.z - a.z};
    return (terrane_vector){u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
}

static double length_of(terrane_vector vector) {
    const double x = (double)vector.x, y = (double)vector.y, z = (double)vector.z;
    return sqrt(x * x + y * y + z * z);
}

static void add_model_vertex(terrane_mesh *model, terrane_vector steps, terrane_vector normal, terrane_colour colour) {
    const terrane_vector toward = length_of(normal) > 0 ? normal : (terrane_vector){0, 1, 0};
    const double length = length_of(toward), per_m = TERRANE_FAR_STEPS_PER_M;
    room_add_vertex(model, (double[]){(double)steps.x / per_m, (double)steps.y / per_m, (double)steps.z / per_m},
                    (double[]){(double)toward.x / length, (double)toward.y / length, (double)toward.z / length},
                    colour);
}

static terrane_mesh model_of_shape(const terrane_far_shape *shape) {
    terrane_mesh model = room_for_mesh(shape->vertex_count, shape->index_count);
    terrane_vector *normals = memory_zeroed(shape->vertex_count, sizeof *normals);
    for (uint32_t i = 0; i < shape->index_count; i++) {
        const terrane_vector face = triangle_normal(shape, i - i % 3);
        terrane_vector *sum = &normals[shape->indices[i]];
        *sum = (terrane_vector){sum->x + face.x, sum->y + face.y, sum->z + face.z};
        model.indices[model.index_count++] = shape->indices[i];
    }
    for (uint32_t i = 0; i < shape->vertex_count; i++) {
        add_model_vertex(&model, vertex_vector(shape->vertices[i]), normals[i], shape->vertices[i].colour);
    }
    free(normals);
    return model;
}

/* The mean colour of the vertices on one side of a height, each weighed by what it shows to a level eye. */
static terrane_colour mean_colour(const terrane_far_shape *shape, int32_t from_y, int32_t to_y) {
    int64_t red = 0, green = 0, blue = 0, total = 0;
    for (uint32_t i = 0; i < shape->index_count; i++) {
        const terrane_far_vertex vertex = shape->vertices[shape->indices[i]];
        const terrane_vector face = triangle_normal(shape, i - i % 3);
        const int64_t weight = vertex.y >= from_y && vertex.y <= to_y ? 1 + llabs(face.x) + llabs(face.z) : 0;
        red += weight * vertex.colour.red;
        green += weight * vertex.colour.green;
        blue += weight * vertex.colour.blue;
        total += weight;
    }
    return total > 0 ? (terrane_colour){(uint8_t)(red / total), (uint8_t)(green / total), (uint8_t)(blue / total)}
                     : shape->vertices[0].colour;
}

/* The box's two upright middle planes, shading from the colour of its lower half to that of its upper. */
static terrane_mesh billboard_of_shape(const terrane_far_shape *shape) {
    static const uint32_t corners[] = {0, 1, 2, 2, 1, 3};
    static const terrane_column facings[BILLBOARD_FACES] = {{0, 1}, {0, -1}, {1, 0}, {-1, 0}};
    terrane_int3 low, high;
    far_shape_bounds(shape, &low, &high);
    const int32_t middle_y = low.y + (high.y - low.y) / 2;
    const terrane_colour colours[] = {mean_colour(shape, low.y, middle_y), mean_colour(shape, middle_y, high.y)};
    terrane_mesh model = room_for_mesh(4 * BILLBOARD_FACES, COUNT_OF(corners) * BILLBOARD_FACES);
    for (int face = 0; face < BILLBOARD_FACES; face++) {
        const terrane_column facing = facings[face];
        for (size_t i = 0; i < COUNT_OF(corners); i++) {
            model.indices[model.index_count++] = model.vertex_count + corners[i];
        }
        for (int corner = 0; corner < 4; corner++) {
            const int64_t right = corner % 2 ? 1 : -1;
            const terrane_vector at = {low.x + (high.x - low.x) * (1 + right * facing.z) / 2,
                                       corner / 2 ? high.y : low.y,
                                       low.z + (high.z - low.z) * (1 - right * facing.x) / 2};
            add_model_vertex(&model, at, (terrane_vector){facing.x, 0, facing.z}, colours[corner / 2]);
        }
    }
    return model;
}

static void add_object(terrane_mesh *mesh, const grid *tile, terrane_far_object object, const terrane_mesh *model) {
    const double step_m = (double)(tile->quads * tile->spacing_m) / TERRANE_FAR_TILE_STEPS;
    const double x_m = object.x * step_m, z_m = object.z * step_m, scale = (double)object.scale / TERRANE_SCALE_ONE;
    const double y_m =
        object.grounded ? grid_height_m(tile, object.x, object.z) : (double)object.height / TERRANE_HEIGHT_STEPS_PER_M;
    const terrane_vector turned = terrane_vector_turn((terrane_vector){0, 0, TURN_ONE}, object.yaw);
    const double sine = (double)turned.x / TURN_ONE, cosine = (double)turned.z / TURN_ONE;
    for (uint32_t i = 0; i < model->index_count; i++) {
        mesh->indices[mesh->index_count++] = mesh->vertex_count + model->indices[i];
    }
    for (size_t i = 0; i < model->vertex_count; i++) {
        const float *at = &model->positions[3 * i], *normal = &model->normals[3 * i];
        room_add_vertex(
            mesh,
            (double[]){x_m + scale * (cosine * at[0] + sine * at[2]), y_m + scale * at[1],
                       z_m + scale * (cosine * at[2] - sine * at[0])},
            (double[]){cosine * normal[0] + sine * normal[2], normal[1], cosine * normal[2] - sine * normal[0]},
            model->colours[i]);
    }
}

static bool is_drawn(terrane_far_object object, terrane_layout layout, const terrane_kind *kinds) {
    return (layout.child_mask & (1U << terrane_far_object_child(object))) == 0 &&
           kinds[object.kind].far_shape.index_count > 0;
}

terrane_mesh terrane_mesh_objects(const terrane_ground *ground, terrane_layout layout, const terrane_far_list *objects,
                                  const terrane_kind *kinds, uint32_t kind_count) {
    terrane_mesh *models = memory_zeroed(kind_count, sizeof *models);
    size_t vertex_count = 0, index_count = 0;
    for (size_t i = 0; i < objects->count; i++) {
        const uint16_t kind = objects->items[i].kind;
        assert(kind < kind_count);
        if (is_drawn(objects->items[i], layout, kinds)) {
            if (models[kind].index_count == 0) {
                const bool farthest = ground->tile.level == TERRANE_LEVELS - 1;
                models[kind] = (farthest ? billboard_of_shape : model_of_shape)(&kinds[kind].far_shape);
            }
            vertex_count += models[kind].vertex_count;
            index_count += models[kind].index_count;
        }
    }
    const grid tile = grid_of(ground, layout);
    terrane_mesh mesh = room_for_mesh(vertex_count, index_count);
    for (size_t i = 0; i < objects->count; i++) {
        if (is_drawn(objects->items[i], layout, kinds)) {
            add_object(&mesh, &tile, objects->items[i], &models[objects->items[i].kind]);
        }
    }
    for (uint32_t kind = 0; kind < kind_count; kind++) {
        terrane_mesh_free(&models[kind]);
    }
    free(models);
    return mesh;
}
