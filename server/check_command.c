/* terrane-server check: loads a world as the server would, and says what is wrong with it. */
#include <jansson.h>
#include <stdio.h>

#include "commands.h"
#include "rules.h"

enum { FLAG_WORLD, FLAG_JSON };

static const command_flag flags[] = {
    [FLAG_WORLD] = {"world", "DIR", "TERRANE_WORLD", .required = true, .help = "The world folder to check."},
    [FLAG_JSON] = {"json", .help = "Print one JSON object, with \"ok\" and \"mistakes\"."},
};

static void print_json(const problem_list *mistakes) {
    json_t *lines = json_array();
    for (size_t i = 0; i < mistakes->count; i++) {
        json_array_append_new(lines, json_string(mistakes->items[i].text));
    }
    json_t *result = json_pack("{s:b, s:o}", "ok", mistakes->count == 0, "mistakes", lines);
    json_dumpf(result, stdout, 0);
    putchar('\n');
    json_decref(result);
}

static void print_text(const char *folder, const problem_list *mistakes) {
    for (size_t i = 0; i < mistakes->count; i++) {
        fprintf(stderr, "%s\n", mistakes->items[i].text);
    }
    if (mistakes->count == 0) {
        printf("%s: no mistakes\n", folder);
    }
}

static int check(const command_line *line) {
    const char *folder = line->values[FLAG_WORLD].text;
    problem_list mistakes = {0};
    content *base = content_load(folder, &mistakes);
    if (base != NULL) {
        rules_destroy(rules_create(base, &mistakes));
        content_destroy(base);
    }
    if (line->values[FLAG_JSON].text != NULL) {
        print_json(&mistakes);
    } else {
        print_text(folder, &mistakes);
    }
    const int code = mistakes.count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    array_free(&mistakes);
    return code;
}

const command check_command = {
    .name = "check",
    .summary = "Load a world folder and its rules, and list every mistake.",
    .flags = flags,
    .flag_count = COUNT_OF(flags),
    .examples = "  terrane-server check --world my-world\n"
                "  terrane-server check --world my-world --json\n",
    .run = check,
};
