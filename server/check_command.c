/* terrane-server check: loads a world as the server would, and says what is wrong with it and what it would do
 * to a data folder. */
#include <jansson.h>
#include <stdio.h>

#include "commands.h"
#include "data_reader.h"
#include "patch.h"
#include "rules.h"

enum { FLAG_WORLD, FLAG_DATA, FLAG_OLD_WORLD, FLAG_ACCEPT_OTHER_WORLD, FLAG_JSON };

static const command_flag flags[] = {
    [FLAG_WORLD] = {"world", "DIR", "TERRANE_WORLD", .required = true, .help = "The world folder to check."},
    [FLAG_DATA] = {"data", "DIR", .help = "Also say what a start would do to this data. It is only read."},
    [FLAG_OLD_WORLD] = {PATCH_OLD_WORLD_FLAG, "DIR",
                        .help = "The world that the data fits now, to leave out what was buried or floating already."},
    [FLAG_ACCEPT_OTHER_WORLD] = {PATCH_ACCEPT_FLAG, .help = "Data with another world's name or seed is no mistake."},
    [FLAG_JSON] = {"json", .help = "Print one JSON object, with \"ok\" and \"mistakes\"."},
};

static void print_json(const problem_list *mistakes, const patch *dry_run) {
    json_t *lines = json_array();
    for (size_t i = 0; i < mistakes->count; i++) {
        json_array_append_new(lines, json_string(mistakes->items[i].text));
    }
    json_t *result = json_pack("{s:b, s:o}", "ok", mistakes->count == 0, "mistakes", lines);
    if (dry_run->has_scanned) {
        patch_describe(dry_run, result);
    }
    command_print_json(result);
}

static void print_line(bool is_warning, const char *line) {
    (void)is_warning;
    puts(line);
}

static void print_text(const char *folder, const problem_list *mistakes, const patch *dry_run) {
    if (dry_run->has_scanned) {
        patch_tell(dry_run, print_line);
        fflush(stdout);
    }
    for (size_t i = 0; i < mistakes->count; i++) {
        fprintf(stderr, "%s\n", mistakes->items[i].text);
    }
    if (mistakes->count == 0) {
        printf("%s: no mistakes\n", folder);
    }
}

static void try_patch(const patch_def *def, patch *dry_run, problem_list *mistakes) {
    data_reader reader;
    const disk_view view = data_reader_view(&reader);
    problem why;
    if (!data_reader_open(&reader, def->data_folder, &why) || !patch_plan(def, &view, dry_run, &why)) {
        array_push(mistakes, why);
    }
    data_reader_close(&reader);
}

static void examine(const command_line *line, patch *dry_run, problem_list *mistakes) {
    const char *data = line->values[FLAG_DATA].text;
    content *base = content_load_indexed(line->values[FLAG_WORLD].text, data, mistakes);
    if (base == NULL) {
        return;
    }
    rules_destroy(rules_create(base, mistakes));
    const char *old_folder = line->values[FLAG_OLD_WORLD].text;
    content *old_base = old_folder != NULL ? content_load_indexed(old_folder, data, mistakes) : NULL;
    const patch_def def = {.base = base,
                           .old_base = old_base,
                           .steps = migrations_load(base, mistakes),
                           .data_folder = data,
                           .accepts_other_world = line->values[FLAG_ACCEPT_OTHER_WORLD].text != NULL,
                           .is_dry_run = true};
    if (def.steps != NULL && data != NULL) {
        try_patch(&def, dry_run, mistakes);
    }
    migrations_destroy(def.steps);
    content_destroy(old_base);
    content_destroy(base);
}

static int check(const command_line *line) {
    problem_list mistakes = {0};
    patch dry_run = {0};
    examine(line, &dry_run, &mistakes);
    if (line->values[FLAG_JSON].text != NULL) {
        print_json(&mistakes, &dry_run);
    } else {
        print_text(line->values[FLAG_WORLD].text, &mistakes, &dry_run);
    }
    patch_free(&dry_run);
    const int code = mistakes.count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    array_free(&mistakes);
    return code;
}

const command check_command = {
    .name = "check",
    .summary = "List the mistakes in a world folder, and try it on stored data.",
    .flags = flags,
    .flag_count = COUNT_OF(flags),
    .examples = "  terrane-server check --world my-world\n"
                "  terrane-server check --world my-world --json\n"
                "  terrane-server check --world next-world --data my-data --old-world my-world\n",
    .run = check,
};
