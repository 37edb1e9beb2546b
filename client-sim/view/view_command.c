#include "view_command.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "drawing.h"
#include "options.h"
#include "support/memory.h"
#include "visit.h"

typedef struct {
    double place_m[2];
    const char *path;
    bool json;
    target_def server;
} view_options;

typedef struct {
    double origin_m[3], position_m[3];
    drawn_level levels[TERRANE_LEVELS];
    uint64_t received_bytes;
} view_result;

static bool takes_value(const option_table *table, const char *word) {
    for (size_t i = 0; i < table->row_count; i++) {
        if (strncmp(word, "--", 2) == 0 && strcmp(word + 2, table->rows[i].name) == 0) {
            return table->rows[i].flag == NULL;
        }
    }
    return false;
}

/* Takes up to two numbers out of the words, since getopt would read -500 as an option. Returns how many. */
static int take_place(const option_table *table, int *argc, char **argv, double place_m[2]) {
    int taken = 0, kept = 1;
    for (int i = 1; i < *argc; i++) {
        char *end;
        const double number = strtod(argv[i], &end);
        if (taken < 2 && end != argv[i] && *end == '\0' && !takes_value(table, argv[kept - 1])) {
            place_m[taken++] = number;
        } else {
            argv[kept++] = argv[i];
        }
    }
    argv[kept] = NULL;
    *argc = kept;
    return taken;
}

static const char *mistake_in(const view_options *options, int coordinates) {
    if (coordinates < 2) {
        return "view needs X and Z, in metres; see terrane-sim view --help";
    }
    if (!(fabs(options->place_m[0]) <= TERRANE_WORLD_EDGE_M && fabs(options->place_m[1]) <= TERRANE_WORLD_EDGE_M)) {
        return "X and Z must be within 1,000,000,000 m of the origin";
    }
    return options->path ? target_def_mistake(&options->server) : "view needs --glb FILE, the file to write";
}

static bool parse_options(int argc, char **argv, view_options *options, int *exit_status_out) {
    const option_row rows[] = {
        {"glb", "FILE", "The binary glTF file to write. Required.", .text = &options->path},
        {"world", "DIR", "The world for its own server. Default: the built-in one.", .text = &options->server.world},
        {"server", "HOST:PORT", "Look at this server's world, as a new player.", .text = &options->server.address},
        {"admin", "SOCKET", "That server's admin socket.", .text = &options->server.admin_path},
        TARGET_KEY_OPTION(options->server),
        {"json", NULL, "Print the result as one JSON object.", .flag = &options->json},
    };
    const option_table table = {
        .usage = "view X Z --glb FILE [--server HOST:PORT --admin SOCKET | --world DIR] [--json]",
        .description = "Writes what a client standing at X, Z draws: ground, water and objects at all three levels.\n"
                       "Without --server it starts a terrane-server of its own, on a temporary folder.\n",
        .examples = "  terrane-sim view 0 0 --glb spawn.glb\n"
                    "  terrane-sim view -2500 800 --glb lake.glb --server 127.0.0.1:7777 --admin data/admin.sock\n",
        .rows = rows,
        .row_count = COUNT_OF(rows)};
    const int coordinates = take_place(&table, &argc, argv, options->place_m);
    if (!options_parse(&table, argc, argv, exit_status_out)) {
        return false;
    }
    const char *mistake = mistake_in(options, coordinates);
    if (mistake) {
        *exit_status_out = options_refuse("%s", mistake);
    }
    return !mistake;
}

static void draw(target *server, const view_options *options, glb *scene, view_result *result_out, failure *why) {
    terrane_client *client = visit_place(server, options->place_m[0], options->place_m[1], why);
    if (client) {
        terrane_position_metres(terrane_client_origin(client), result_out->origin_m);
        terrane_position_metres(terrane_client_player(client).confirmed.position, result_out->position_m);
        result_out->received_bytes = terrane_client_stats(client).received_bytes;
        drawing_add_view(scene, client, result_out->levels);
        terrane_client_destroy(client);
    }
}

static json_t *result_json(const view_result *result) {
    json_t *levels = json_array();
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        const drawn_level *drawn = &result->levels[level];
        json_array_append_new(levels, json_pack("{s:I, s:I, s:I}", "tiles", (json_int_t)drawn->tiles,
                                                "terrain_triangles", (json_int_t)drawn->terrain_triangles,
                                                "object_triangles", (json_int_t)drawn->object_triangles));
    }
    const double *origin = result->origin_m, *at = result->position_m;
    return json_pack("{s:b, s:[f, f, f], s:[f, f, f], s:o, s:I}", "ok", true, "origin", origin[0], origin[1], origin[2],
                     "pos", at[0], at[1], at[2], "levels", levels, "received_bytes",
                     (json_int_t)result->received_bytes);
}

static json_t *failure_json(const failure *why) {
    json_t *error = json_string(why->text);
    return json_pack("{s:b, s:o}", "ok", false, "error", error ? error : json_string("the view could not be written"));
}

static void print_json(const view_result *result, const failure *why) {
    json_t *reply = has_failed(why) ? failure_json(why) : result_json(result);
    json_dumpf(reply, stdout, 0);
    putchar('\n');
    json_decref(reply);
}

static void print_table(const view_result *result, const char *path) {
    const double *origin = result->origin_m, *at = result->position_m;
    printf("Wrote %s: the view from %.1f, %.1f, %.1f, which took %.0f kB to receive.\n", path, at[0], at[1], at[2],
           (double)result->received_bytes / 1000);
    printf("Its origin is %.0f, %.0f, %.0f.\n\n", origin[0], origin[1], origin[2]);
    puts("level  tiles  terrain triangles  object triangles");
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        const drawn_level *drawn = &result->levels[level];
        printf("%5d  %5zu  %17zu  %16zu\n", level, drawn->tiles, drawn->terrain_triangles, drawn->object_triangles);
    }
}

int view_command(int argc, char **argv) {
    view_options options = {.server.time_stands_still = true};
    int exit_status;
    if (!parse_options(argc, argv, &options, &exit_status)) {
        return exit_status;
    }
    failure why = {0};
    view_result result = {0};
    glb scene = glb_start();
    target server;
    if (target_open(&server, &options.server, &why)) {
        draw(&server, &options, &scene, &result, &why);
    }
    target_close(&server, &why);
    const bool ok = !has_failed(&why) && glb_write(&scene, options.path, &why);
    glb_free(&scene);

    if (options.json) {
        print_json(&result, &why);
    } else if (ok) {
        print_table(&result, options.path);
    }
    if (!ok) {
        fprintf(stderr, "terrane-sim: %s\n", why.text);
    }
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
