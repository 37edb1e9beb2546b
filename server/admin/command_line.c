#include "command.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "terrane/move.h"

#define EDGE_M ((double)TERRANE_WORLD_EDGE_M)
#define EDGE_CELLS (EDGE_M / TERRANE_CELL_M)
#define MAX_ADVANCE_S (100000.0 * 365 * 86400)

typedef struct {
    const char *what;
    double min, max;
    bool whole;
} number_limits;

static number_limits limits_of(admin_parameter_type type) {
    switch (type) {
    case ADMIN_Y:
        return (number_limits){"'ground' or a number of metres", -EDGE_M, EDGE_M, false};
    case ADMIN_CELL_X:
    case ADMIN_CELL_Z:
        return (number_limits){"a whole number of cells", -EDGE_CELLS, EDGE_CELLS, true};
    case ADMIN_REGION:
        return (number_limits){"a whole number of regions", floor(-EDGE_CELLS / TERRANE_REGION_CELLS),
                               floor(EDGE_CELLS / TERRANE_REGION_CELLS), true};
    case ADMIN_RADIUS:
        return (number_limits){"a number of metres", 0, ADMIN_MAX_RADIUS_M, false};
    case ADMIN_WAIT:
        return (number_limits){"a number of seconds", 0, ADMIN_MAX_WAIT_S, false};
    case ADMIN_ENTRY:
        return (number_limits){"a whole number", 1, 1e15, true};
    case ADMIN_DEGREES:
        return (number_limits){"a number of degrees", -1e6, 1e6, false};
    case ADMIN_SECONDS:
        return (number_limits){"a number of seconds", 0, MAX_ADVANCE_S, false};
    case ADMIN_SPEED:
        return (number_limits){"a number of metres a second", 0, TERRANE_MAX_SPEED_M_PER_S, false};
    case ADMIN_ROWS:
        return (number_limits){"a whole number", 1, ADMIN_PAGE_ROWS, true};
    default:
        return (number_limits){"a number of metres", -EDGE_M, EDGE_M, false};
    }
}

static bool parse_number(admin_argument *argument, problem *why) {
    const number_limits limits = limits_of(argument->parameter->type);
    if (words_read_number(argument->word, &argument->number) && argument->number >= limits.min &&
        argument->number <= limits.max && (!limits.whole || argument->number == floor(argument->number))) {
        return true;
    }
    return problem_set(why, "%s must be %s from %.0f to %.0f, not '%s'", argument->parameter->name, limits.what,
                       limits.min, limits.max, words_excerpt(argument->word).text);
}

static bool parse_circle(admin_argument *argument, problem *why) {
    char *x = memory_copy_text(argument->word), *z = strchr(x, ','), *radius = z ? strchr(z + 1, ',') : NULL;
    if (radius) {
        *z++ = *radius++ = '\0';
    }
    double *centre = argument->centre;
    const bool read = radius && words_read_number(x, &centre[0]) && words_read_number(z, &centre[1]) &&
                      words_read_number(radius, &argument->number);
    free(x);
    return (read && fabs(centre[0]) <= EDGE_M && fabs(centre[1]) <= EDGE_M && argument->number >= 0 &&
            argument->number <= ADMIN_MAX_RADIUS_M) ||
           problem_set(why, "%s must be a place and a radius of up to %d in metres, such as -40,12.5,300, not '%s'",
                       argument->parameter->name, ADMIN_MAX_RADIUS_M, words_excerpt(argument->word).text);
}

static bool check_json(const admin_argument *argument, problem *why) {
    json_error_t error;
    json_t *json = json_loads(argument->word, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    const bool is_json = json != NULL;
    json_decref(json);
    return is_json || problem_set(why, "%s is malformed at byte %d: %s", argument->parameter->name, error.position,
                                  words_excerpt(error.text).text);
}

static bool parse_argument(admin_argument *argument, problem *why) {
    const char *word = argument->word, *name = argument->parameter->name;
    switch (argument->parameter->type) {
    case ADMIN_WORD:
    case ADMIN_PATH:
        return *word || problem_set(why, "%s is empty", name);
    case ADMIN_KEYWORD:
        return strcmp(word, name) == 0 || problem_set(why, "expected '%s', not '%s'", name, words_excerpt(word).text);
    case ADMIN_ASSIGNMENT:
        return (*word != '=' && strchr(word, '=')) ||
               problem_set(why, "expected %s, not '%s'", name, words_excerpt(word).text);
    case ADMIN_JSON:
        return check_json(argument, why);
    case ADMIN_CIRCLE:
        return parse_circle(argument, why);
    case ADMIN_Y:
        argument->on_ground = strcmp(word, "ground") == 0;
        return argument->on_ground || parse_number(argument, why);
    default:
        return parse_number(argument, why);
    }
}

typedef struct {
    char text[256];
} short_text;

static void extend(short_text *out, const char *more) {
    const size_t used = strlen(out->text);
    snprintf(out->text + used, sizeof out->text - used, "%s", more);
}

static short_text options_of(const admin_command *command) {
    short_text list = {0};
    for (const admin_parameter *option = command->options; option && option->name; option++) {
        extend(&list, option == command->options ? "[" : " [");
        extend(&list, option->name);
        extend(&list, "]");
    }
    return list;
}

/* Many options would make every line of the help long. */
static short_text usage_of(const admin_command *command) {
    const size_t max_spelt_out = 20;
    short_text usage = {0}, closing = {0};
    extend(&usage, command->name);
    for (const admin_parameter *parameter = command->parameters; parameter->name; parameter++) {
        extend(&usage, parameter->optional ? " [" : " ");
        extend(&usage, parameter->name);
        extend(&usage, parameter->repeats ? "..." : "");
        extend(&closing, parameter->optional ? "]" : "");
    }
    extend(&usage, closing.text);
    if (command->options) {
        extend(&usage, " ");
        extend(&usage, strlen(options_of(command).text) <= max_spelt_out ? options_of(command).text : "[OPTION...]");
    }
    return usage;
}

/* Options */

/* The word may go on with =VALUE. */
static const admin_parameter *find_option(const admin_command *command, const char *word) {
    const size_t size = strcspn(word, "=");
    for (const admin_parameter *option = command->options; option && option->name; option++) {
        if (strcspn(option->name, " ") == size && strncmp(option->name, word, size) == 0) {
            return option;
        }
    }
    return NULL;
}

bool command_line_is_option(const char *word) {
    size_t count;
    const admin_command *commands = command_table(&count);
    while (count > 0 && !find_option(&commands[count - 1], word)) {
        count--;
    }
    return count > 0;
}

const admin_argument *command_line_option(const command_line *line, const char *name) {
    const admin_parameter *option = find_option(line->command, name);
    for (size_t i = 0; i < line->options.count; i++) {
        if (line->options.items[i].parameter == option) {
            return &line->options.items[i];
        }
    }
    return NULL;
}

double command_line_number(const command_line *line, const char *option_name, double otherwise) {
    const admin_argument *given = command_line_option(line, option_name);
    return given ? given->number : otherwise;
}

/* Moves `at` on to its value, if that is the next word. */
static bool parse_option(command_line *line, size_t *at, problem *why) {
    const char *word = line->words.items[*at], *equals = strchr(word, '=');
    admin_argument given = {.parameter = find_option(line->command, word)};
    const bool is_switch = given.parameter && !strchr(given.parameter->name, ' ');
    if (!given.parameter || (is_switch && equals)) {
        return problem_set(why, "unexpected '%s'; the options of %s are %s", words_excerpt(word).text,
                           line->command->name, options_of(line->command).text);
    }
    if (command_line_option(line, word)) {
        return problem_set(why, "%s is given twice", given.parameter->name);
    }
    const bool has_next = *at + 1 < line->words.count && !find_option(line->command, line->words.items[*at + 1]);
    given.word = is_switch ? word : equals ? equals + 1 : has_next ? line->words.items[++*at] : NULL;
    if (!given.word) {
        return problem_set(why, "%s needs its value", given.parameter->name);
    }
    if (!parse_argument(&given, why)) {
        return false;
    }
    array_push(&line->options, given);
    return true;
}

/* Arguments */

static bool parse_arguments(command_line *line, size_t first_word, problem *why) {
    const admin_parameter *parameter = line->command->parameters;
    bool may_end = !parameter->name || parameter->optional;
    for (size_t i = first_word; i < line->words.count; i++) {
        admin_argument argument = {.parameter = parameter, .word = line->words.items[i]};
        if (line->command->options && strncmp(argument.word, "--", 2) == 0) {
            if (!parse_option(line, &i, why)) {
                return false;
            }
            continue;
        }
        if (!parameter->name) {
            return problem_set(why, "unexpected '%s'; usage: %s", words_excerpt(argument.word).text,
                               usage_of(line->command).text);
        }
        if (!parse_argument(&argument, why)) {
            return false;
        }
        array_push(&line->arguments, argument);
        may_end = parameter->repeats || !parameter[1].name || parameter[1].optional;
        parameter += !parameter->repeats;
    }
    return may_end || problem_set(why, "%s is missing; usage: %s", parameter->name, usage_of(line->command).text);
}

static size_t words_in_name(const admin_command *command) {
    return strchr(command->name, ' ') ? 2 : 1;
}

static bool name_starts_with(const admin_command *command, const char *word) {
    const size_t size = strcspn(command->name, " ");
    return strlen(word) == size && strncmp(command->name, word, size) == 0;
}

/* The command that the first one or two of `count` words name. */
static const admin_command *find_command(char *const *words, size_t count, problem *why) {
    size_t command_count;
    const admin_command *commands = command_table(&command_count);
    const char *half_matched = NULL;
    suggestion search = {.misspelt = words[0]};
    for (const admin_command *command = commands; command < commands + command_count; command++) {
        if (name_starts_with(command, words[0])) {
            const char *space = strchr(command->name, ' ');
            if (!space || (count > 1 && strcmp(space + 1, words[1]) == 0)) {
                return command;
            }
            half_matched = command->name;
        }
        suggestion_consider(&search, command->name);
    }
    const bool two_words = half_matched && count > 1;
    search.best = half_matched ? half_matched : search.best;
    problem_set(why, "unknown command '%s%s%s'%s", words_excerpt(words[0]).text, two_words ? " " : "",
                two_words ? words_excerpt(words[1]).text : "", search.best ? "" : "; 'help' lists the commands");
    problem_suggest(why, &search);
    return NULL;
}

bool command_line_parse(slice text, command_line *out, problem *why) {
    *out = (command_line){0};
    if (!words_split(text, &out->words, why)) {
        return false;
    }
    if (out->words.count == 0) {
        return problem_set(why, "no command was given; 'help' lists the commands");
    }
    out->command = find_command(out->words.items, out->words.count, why);
    return out->command && parse_arguments(out, words_in_name(out->command), why);
}

void command_line_free(command_line *line) {
    array_free(&line->arguments);
    array_free(&line->options);
    words_free(&line->words);
}

json_t *command_line_help(const command_line *line, problem *why) {
    const char *topic = line->arguments.count > 0 ? line->arguments.items[0].word : NULL;
    size_t count;
    const admin_command *commands = command_table(&count);
    json_t *rows = json_array();
    for (const admin_command *command = commands; command < commands + count; command++) {
        if (!topic || name_starts_with(command, topic)) {
            json_array_append_new(rows, json_pack("{ss ss ss* ss ss}", "command", command->name, "usage",
                                                  usage_of(command).text, "options",
                                                  command->options ? options_of(command).text : NULL, "summary",
                                                  command->summary, "example", command->example));
        }
    }
    if (json_array_size(rows) == 0) {
        find_command(line->words.items + 1, line->arguments.count, why);
        json_decref(rows);
        return NULL;
    }
    return rows;
}
