#include "obj_file.h"

#include <math.h>
#include <string.h>

#include "folder.h"
#include "polygon.h"

#define SPACES " \t\v\f"
#define MATERIAL_NAME_MAX_BYTES 255
#define MAX_LIBRARIES 16
#define MAX_VERTEX_NUMBERS 7 /* A place, and a colour with its opacity. */

typedef struct {
    obj_corner corner;
    bool coloured;
} vertex;

typedef struct {
    char name[MATERIAL_NAME_MAX_BYTES + 1];
    uint8_t colour[3];
} material;

typedef struct {
    const obj_request *request;
    ARRAY(vertex) vertices;
    ARRAY(material) materials;
    int library_count;
    problem missing_library; /* Harmless until a face needs a colour from it. */
    material in_use;
    bool in_use_is_unknown;
    obj_triangle_list *triangles;
} model;

/* `rest` is what follows the keyword, without the spaces around it. */
typedef bool line_reader(model *read, const char *keyword, char *rest, problem *why);

static char *next_word(char **rest) {
    char *word = *rest + strspn(*rest, SPACES), *end = word + strcspn(word, SPACES);
    *rest = end + strspn(end, SPACES);
    *end = '\0';
    return word;
}

static size_t line_end_size(const char *text) {
    return text[0] == '\r' && text[1] == '\n' ? 2 : text[0] != '\0';
}

/* Cuts off the next line, joined with those that a backslash adds to it, and without its comment. */
static char *next_line(char **text, int *lines_read) {
    char *line = *text, *end = line + strcspn(line, "\r\n#");
    for (++*lines_read; end > line && end[-1] == '\\' && *end != '#'; ++*lines_read) {
        memset(end - 1, ' ', 1 + line_end_size(end));
        end += strcspn(end, "\r\n#");
    }
    *text = end + strcspn(end, "\r\n");
    *text += line_end_size(*text);
    while (end > line && strchr(SPACES, end[-1])) {
        end--;
    }
    *end = '\0';
    return line;
}

static bool read_lines(model *read, const script *file, line_reader *read_line, problem *why) {
    char *text = (char *)file->text.data;
    for (int lines_read = 0; *text != '\0';) {
        const int number = lines_read + 1;
        char *rest = next_line(&text, &lines_read);
        const char *keyword = next_word(&rest);
        problem what;
        if (!read_line(read, keyword, rest, &what)) {
            return problem_set(why, "%s:%d: %s", file->path, number, what.text);
        }
    }
    return true;
}

static bool read_numbers(char *rest, double numbers_out[MAX_VERTEX_NUMBERS], int *count_out, problem *why) {
    for (*count_out = 0; *rest != '\0'; ++*count_out) {
        if (*count_out == MAX_VERTEX_NUMBERS) {
            return problem_set(why, "this line has more than %d numbers", MAX_VERTEX_NUMBERS);
        }
        char *word = next_word(&rest), *end = NULL;
        numbers_out[*count_out] = strtod(word, &end);
        if (*end != '\0' || !isfinite(numbers_out[*count_out])) {
            return problem_set(why, "'%.32s' is not a number, such as -1.5", word);
        }
    }
    return true;
}

/* Parts run from 0 to 1, or in some exporters' files to 255. */
static bool read_colour(const double parts[3], uint8_t colour_out[3], problem *why) {
    const double most = fmax(parts[0], fmax(parts[1], parts[2]));
    if (fmin(parts[0], fmin(parts[1], parts[2])) < 0 || most > UINT8_MAX) {
        return problem_set(why, "the parts of a colour run from 0 to 1");
    }
    for (int i = 0; i < 3; i++) {
        colour_out[i] = (uint8_t)lround(most >= 2 ? parts[i] : fmin(parts[i], 1) * UINT8_MAX);
    }
    return true;
}

/* Blender writes a material's colour in linear light, and a vertex's in sRGB. */
static double srgb_from_linear(double light) {
    return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(fmin(light, 1), 1 / 2.4) - 0.055;
}

static bool name_material(const model *read, const char *name, material *material_out, problem *why) {
    if (strlen(name) > MATERIAL_NAME_MAX_BYTES) {
        return problem_set(why, "a material's name has at most %d bytes", MATERIAL_NAME_MAX_BYTES);
    }
    memcpy(material_out->name, name, strlen(name) + 1);
    memcpy(material_out->colour, read->request->colour, sizeof material_out->colour);
    return true;
}

static bool read_diffuse(model *read, char *rest, problem *why) {
    double parts[MAX_VERTEX_NUMBERS] = {0}, encoded[3];
    int count = 0;
    if (!read_numbers(rest, parts, &count, why)) {
        return false;
    }
    if (read->materials.count == 0 || (count != 1 && count != 3)) {
        return problem_set(why, "'Kd' follows a 'newmtl', and has red, green and blue");
    }
    for (int i = 0; i < 3; i++) {
        encoded[i] = srgb_from_linear(parts[i % count]);
    }
    return read_colour(encoded, read->materials.items[read->materials.count - 1].colour, why);
}

static bool read_material_line(model *read, const char *keyword, char *rest, problem *why) {
    if (strcmp(keyword, "newmtl") != 0) {
        return strcmp(keyword, "Kd") != 0 || read_diffuse(read, rest, why);
    }
    if (read->materials.count == OBJ_MAX_MATERIALS) {
        return problem_set(why, "a mesh has at most %d materials", OBJ_MAX_MATERIALS);
    }
    array_push(&read->materials, (material){0});
    return name_material(read, rest, &read->materials.items[read->materials.count - 1], why);
}

/* Its name counts from the mesh's own folder, and may hold spaces. */
static bool read_library(model *read, const char *name, problem *why) {
    if (++read->library_count > MAX_LIBRARIES) {
        return problem_set(why, "a mesh has at most %d material files", MAX_LIBRARIES);
    }
    const char *mesh = read->request->path, *slash = strrchr(mesh, '/');
    problem path;
    problem_set(&path, "%.*s%s", slash && name[0] != '/' ? (int)(slash + 1 - mesh) : 0, mesh, name);
    script_list files = {0};
    const bool sound = !folder_read_inside(read->request->folder, path.text, &files, &read->missing_library) ||
                       read_lines(read, &files.items[0], read_material_line, why);
    script_list_free(&files);
    return sound;
}

static bool use_material(model *read, const char *name, problem *why) {
    read->in_use_is_unknown = false;
    for (size_t i = 0; i < read->materials.count; i++) {
        if (strcmp(read->materials.items[i].name, name) == 0) {
            read->in_use = read->materials.items[i];
            return true;
        }
    }
    /* Exporters name these for faces that have no material. */
    const bool is_none = !*name || !strcmp(name, "(null)") || !strcmp(name, "None") || !strcmp(name, "default");
    read->in_use_is_unknown = read->library_count > 0 && !is_none;
    return name_material(read, name, &read->in_use, why);
}

static bool read_vertex(model *read, char *rest, problem *why) {
    double numbers[MAX_VERTEX_NUMBERS] = {0};
    int count = 0;
    if (!read_numbers(rest, numbers, &count, why)) {
        return false;
    }
    if (count < 3 || count == 5) {
        return problem_set(why, "a vertex is 'v X Y Z', or 'v X Y Z RED GREEN BLUE'");
    }
    if (read->vertices.count == OBJ_MAX_VERTICES) {
        return problem_set(why, "a mesh has at most %d vertices; simplify it", OBJ_MAX_VERTICES);
    }
    vertex added = {.coloured = count >= 6};
    for (int i = 0; i < 3; i++) {
        if (fabs(numbers[i]) > read->request->max_reach_m[i]) {
            return problem_set(why, "this vertex is %g m out, and the limit is %g m; export in metres, at the origin",
                               fabs(numbers[i]), read->request->max_reach_m[i]);
        }
        added.corner.at_m[i] = numbers[i];
    }
    if (added.coloured && !read_colour(&numbers[3], added.corner.colour, why)) {
        return false;
    }
    array_push(&read->vertices, added);
    return true;
}

/* Such as 7, -1, 7/2 or 7//3. Only the first number matters. */
static bool read_corner(const model *read, const char *word, obj_corner *corner_out, problem *why) {
    char *end = NULL;
    const long long number = strtoll(word, &end, 10), count = (long long)read->vertices.count;
    if (end == word || (*end != '\0' && *end != '/')) {
        return problem_set(why, "'%.32s' is not a corner, such as 7 or 7/2/3", word);
    }
    if (number == 0 || number > count || number < -count) {
        return problem_set(why, "there is no vertex %lld: they count from 1, and %lld come before this line", number,
                           count);
    }
    const vertex *found = &read->vertices.items[number > 0 ? number - 1 : count + number];
    *corner_out = found->corner;
    if (found->coloured) {
        return true;
    }
    memcpy(corner_out->colour, read->in_use.colour, sizeof corner_out->colour);
    return !read->in_use_is_unknown ||
           problem_set(why, "this face's material '%.64s' is unknown; %s", read->in_use.name,
                       *read->missing_library.text ? read->missing_library.text : "export the .mtl file again");
}

static bool read_face(model *read, char *rest, problem *why) {
    obj_corner corners[POLYGON_MAX_CORNERS] = {0};
    polygon face = {0};
    for (; *rest != '\0' && face.count < POLYGON_MAX_CORNERS; face.count++) {
        if (!read_corner(read, next_word(&rest), &corners[face.count], why)) {
            return false;
        }
        memcpy(face.corners[face.count], corners[face.count].at_m, sizeof *face.corners);
    }
    if (face.count < 3 || *rest != '\0') {
        return problem_set(why, "a face has 3 to %d corners", POLYGON_MAX_CORNERS);
    }
    if (read->triangles->count + face.count - 2 > read->request->max_triangles) {
        return problem_set(why, "a mesh has at most %zu triangles; simplify it", read->request->max_triangles);
    }
    size_t cut[POLYGON_MAX_CORNERS][3];
    polygon_cut(&face, cut);
    for (size_t i = 0; i < face.count - 2; i++) {
        array_push(read->triangles, (obj_triangle){{corners[cut[i][0]], corners[cut[i][1]], corners[cut[i][2]]}});
    }
    return true;
}

/* Normals, texture coordinates, groups, lines and curves play no part in a far shape. */
static bool read_mesh_line(model *read, const char *keyword, char *rest, problem *why) {
    if (strcmp(keyword, "v") == 0) {
        return read_vertex(read, rest, why);
    }
    if (strcmp(keyword, "f") == 0) {
        return read_face(read, rest, why);
    }
    if (strcmp(keyword, "mtllib") == 0) {
        return read_library(read, rest, why);
    }
    return strcmp(keyword, "usemtl") != 0 || use_material(read, rest, why);
}

bool obj_read(const obj_request *request, obj_triangle_list *out, problem *why) {
    model read = {.request = request, .triangles = out};
    script_list files = {0};
    const bool sound =
        name_material(&read, "", &read.in_use, why) &&
        folder_read_inside(request->folder, request->path, &files, why) &&
        read_lines(&read, &files.items[0], read_mesh_line, why) &&
        (out->count > 0 || problem_set(why, "%s: has no faces; export it as Wavefront OBJ", files.items[0].path));
    script_list_free(&files);
    array_free(&read.vertices);
    array_free(&read.materials);
    return sound;
}
