/* The files of a world folder that are not Lua: a mesh with its materials, and a heightmap. A frame's tag says which
 * part it is. What is read must lie within the stated limits, and what is refused must have a reason. */
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "fuzz.h"
#include "heightmap_file.h"
#include "heightmaps.h"
#include "obj_file.h"
#include "terrain.h"

typedef enum { PART_MESH, PART_MATERIALS, PART_HEADER, PART_TILE, PART_WHOLE_HEIGHTMAP, PARTS } part;

/* As heightmap_file.h lays it out. */
enum { HEADER_BYTES = 72, CHECKSUM_BYTES = 8, ENTRY_BYTES = 20, TILE_BYTES = 4 * HEIGHTMAP_TILE_SAMPLES };

#define HEIGHTMAP_NAME HEIGHTMAP_FOLDER "/map" HEIGHTMAP_EXTENSION
#define STORED_TILES 4
#define GRID_SIDE 9
#define MAX_TRIANGLES 64
#define REACH_M 100

void fuzz_setup(void) {
    testing_write_file(fuzz_folder(), HEIGHTMAP_NAME, "");
}

static void check_mesh(slice mesh, slice materials) {
    fuzz_write_file("hut.obj", mesh);
    fuzz_write_file("hut.mtl", materials);
    const obj_request request = {.folder = fuzz_folder()->text,
                                 .path = "hut.obj",
                                 .max_triangles = MAX_TRIANGLES,
                                 .max_reach_m = (const double[]){REACH_M, REACH_M, REACH_M}};
    obj_triangle_list triangles = {0};
    problem why = {0};
    if (obj_read(&request, &triangles, &why)) {
        assert_in_range(triangles.count, 1, MAX_TRIANGLES);
    } else {
        assert_true(why.text[0] != '\0');
    }
    for (size_t i = 0; i < 9 * triangles.count; i++) {
        assert_true(fabs(triangles.items[i / 9].corners[i / 3 % 3].at_m[i % 3]) <= REACH_M);
    }
    array_free(&triangles);
}

static void append_padded(buffer *out, slice data, size_t size) {
    const size_t taken = data.size < size ? data.size : size;
    buffer_append(out, data.data, taken);
    memset(buffer_extend(out, size - taken), 0, size - taken);
}

static void append_number(buffer *out, uint64_t number, size_t size) {
    bytes_write_big(buffer_extend(out, size), number, size);
}

/* With the right checksums, and with one tile in the place of the first few. */
static void write_heightmap(slice header, slice tile) {
    buffer file = {0}, planes = {0};
    append_padded(&planes, tile, TILE_BYTES);
    append_padded(&file, header, HEADER_BYTES);
    append_number(&file, XXH64(file.data, file.size, 0), CHECKSUM_BYTES);
    for (uint64_t number = 0; number < STORED_TILES; number++) {
        append_number(&file, HEADER_BYTES + CHECKSUM_BYTES + STORED_TILES * ENTRY_BYTES, 8);
        append_number(&file, planes.size, 4);
        append_number(&file, XXH64(planes.data, planes.size, number), CHECKSUM_BYTES);
    }
    buffer_append(&file, planes.data, planes.size);
    fuzz_write_file(HEIGHTMAP_NAME, buffer_slice(&file));
    buffer_free(&file);
    buffer_free(&planes);
}

static void check_grid(heightmaps *maps, sample_grid grid) {
    int32_t heights[GRID_SIDE * GRID_SIDE] = {0};
    problem why = {0};
    heightmaps_cover(maps, grid);
    if (!heightmaps_overlay(maps, grid, heights, &why)) {
        assert_true(why.text[0] != '\0');
        return;
    }
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        assert_true(abs(heights[i]) <= TERRAIN_MAX_HEIGHT_M * TERRANE_HEIGHT_STEPS_PER_M);
    }
}

static void check_heightmap(void) {
    problem_list mistakes = {0};
    heightmaps *maps = heightmaps_open(fuzz_folder()->text, &mistakes);
    if (mistakes.count == 0) {
        assert_non_null(maps);
        check_grid(maps, (sample_grid){0, 0, 2, GRID_SIDE});
        check_grid(maps, (sample_grid){-256, -256, 64, GRID_SIDE});
    }
    heightmaps_close(maps);
    array_free(&mistakes);
}

void fuzz_run(const frame *frames, size_t count) {
    slice parts[PARTS] = {0};
    for (size_t i = 0; i < count; i++) {
        parts[frames[i].tag % PARTS] = frames[i].data;
    }
    if (parts[PART_MESH].size > 0) {
        check_mesh(parts[PART_MESH], parts[PART_MATERIALS]);
    } else if (parts[PART_HEADER].size > 0) {
        write_heightmap(parts[PART_HEADER], parts[PART_TILE]);
        check_heightmap();
    } else {
        fuzz_write_file(HEIGHTMAP_NAME, parts[PART_WHOLE_HEIGHTMAP]);
        check_heightmap();
    }
}

static void write_heightmap_seeds(void) {
    const heightmap_axis axis = {.origin_um = -5 * MICROMETRES_PER_M, .spacing_um = 30 * MICROMETRES_PER_M, .count = 3};
    const int32_t heights[] = {0, 90, 300, -70, 20, 1000, 5, 5, 5};
    heightmap_writer writer = {.descriptor = open(testing_join(fuzz_folder(), HEIGHTMAP_NAME).text, O_RDWR | O_CLOEXEC),
                               .layout = {axis, axis, .blend_m = 256}};
    assert_true(heightmap_write_band(&writer, heights, axis.count) && heightmap_write_end(&writer));
    uint8_t file[HEADER_BYTES + CHECKSUM_BYTES + ENTRY_BYTES + TILE_BYTES];
    assert_int_equal(pread(writer.descriptor, file, sizeof file, 0), sizeof file);
    close(writer.descriptor);
    fuzz_save_frame(PART_WHOLE_HEIGHTMAP, (slice){file, sizeof file});
    buffer input = {0};
    frame_append(&input, PART_HEADER, (slice){file, HEADER_BYTES});
    frame_append(&input, PART_TILE, (slice){file + sizeof file - TILE_BYTES, 3 * (size_t)HEIGHTMAP_TILE_SIDE});
    fuzz_save_seed(&input);
}

void fuzz_write_seeds(void) {
    write_heightmap_seeds();
    buffer input = {0};
    frame_append(&input, PART_MESH,
                 fuzz_slice("# A hut\r\nmtllib hut.mtl\nv 0 0 0\nv 4 0 0 1\nv 4 3 0\nv 2 1.5e0 0\nv 0 3 -1 1 0.5 0\n"
                            "vn 0 0 1\nusemtl wall\nf 1/1/1 2//1 3 4 5\nusemtl None\nf -1 -2 \\\n -3\n"));
    frame_append(&input, PART_MATERIALS, fuzz_slice("newmtl wall\nKd 0.8 0.7 0.5\nnewmtl roof\nKd 1\n"));
    fuzz_save_seed(&input);
    fuzz_save_frame(PART_MESH, fuzz_slice("\xef\xbb\xbfv 0 0 0\nv 1 0 0\nv 1 0 1 255 0 9\nv 0 0 1\nf 1 2 3 4"));
}
