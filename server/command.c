#include "command.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "command_help.h"
#include "support/memory.h"

/* What getopt_long returns. A command's own flags follow the last. */
enum {
    FOUND_OPERAND = 1,
    FOUND_HELP = 'h',
    FOUND_NO_VALUE = ':',
    FOUND_UNKNOWN = '?',
    FOUND_VERSION = 256,
    FOUND_FLAG
};

typedef struct {
    const command *const *commands;
    size_t command_count;
    const command *chosen;
    struct option options[COMMAND_MAX_FLAGS + 3]; /* With --help, --version and the end. */
    command_line line;
    bool wants_help, wants_version;
    problem why;
} parser;

void command_print_json(json_t *result) {
    json_dumpf(result, stdout, JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(result);
}

int command_fail(const char *format, ...) {
    problem why;
    va_list arguments;
    va_start(arguments, format);
    problem_set_list(&why, format, arguments);
    va_end(arguments);
    for (char *letter = why.text; *letter != '\0'; letter++) {
        *letter = iscntrl((unsigned char)*letter) ? '?' : *letter;
    }
    fprintf(stderr, PROGRAM_NAME ": %s\n", why.text);
    return EXIT_FAILURE;
}

int command_refuse(const command_value *value, const char *format, ...) {
    problem why;
    va_list arguments;
    va_start(arguments, format);
    problem_set_list(&why, format, arguments);
    va_end(arguments);
    if (value->from_variable) {
        command_fail("%s='%s': %s", value->flag->variable, value->text, why.text);
    } else {
        command_fail("--%s '%s': %s", value->flag->name, value->text, why.text);
    }
    return EXIT_USAGE;
}

static void describe_options(parser *p) {
    const size_t count = p->chosen->flag_count;
    assert(count <= COMMAND_MAX_FLAGS);
    for (size_t i = 0; i < count; i++) {
        const command_flag *flag = &p->chosen->flags[i];
        p->options[i] = (struct option){.name = flag->name,
                                        .has_arg = flag->value_name != NULL ? required_argument : no_argument,
                                        .val = FOUND_FLAG + (int)i};
    }
    p->options[count] = (struct option){.name = "help", .val = FOUND_HELP};
    p->options[count + 1] = (struct option){.name = "version", .val = FOUND_VERSION};
}

/* getopt_long also takes abbreviations, which a later flag could make ambiguous. So only whole names pass. */
static bool check_spelling(parser *p, const char *word) {
    char name[sizeof(p->why.text)];
    const char *start = word + strspn(word, "-");
    snprintf(name, sizeof(name), "%.*s", (int)strcspn(start, "="), start);
    suggestion search = {.misspelt = name};
    const char *completion = NULL;
    for (const struct option *known = p->options; known->name != NULL; known++) {
        if (start == word + 2 && strcmp(known->name, name) == 0) {
            return true;
        }
        suggestion_consider(&search, known->name);
        if (completion == NULL && name[0] != '\0' && strncmp(known->name, name, strlen(name)) == 0) {
            completion = known->name;
        }
    }
    const char *meant = search.best != NULL ? search.best : completion;
    const int shown = (int)strcspn(word, "=");
    return meant != NULL ? problem_set(&p->why, "unknown flag '%.*s'; did you mean '--%s'?", shown, word, meant)
                         : problem_set(&p->why, "unknown flag '%.*s'; --help lists the flags", shown, word);
}

static bool take_operand(parser *p, const char *word) {
    if (p->chosen->operand_name != NULL && p->line.operand == NULL) {
        p->line.operand = word;
        return true;
    }
    if (p->chosen->name != NULL) {
        return problem_set(&p->why, "unexpected argument '%s'; see " PROGRAM_NAME " %s --help", word, p->chosen->name);
    }
    suggestion search = {.misspelt = word};
    for (size_t i = 1; i < p->command_count; i++) {
        suggestion_consider(&search, p->commands[i]->name);
    }
    if (search.best != NULL && strcmp(search.best, word) == 0) {
        return problem_set(&p->why, "the command '%s' must come before any flag", word);
    }
    problem_set(&p->why, "unknown command '%s'%s", word, search.best == NULL ? "; --help lists the commands" : "");
    problem_suggest(&p->why, &search);
    return false;
}

static bool take_value(parser *p, int index, const char *text) {
    const command_flag *flag = &p->chosen->flags[index];
    if (flag->value_name != NULL && (text == NULL || text[0] == '\0' || strncmp(text, "--", 2) == 0)) {
        return problem_set(&p->why, "--%s needs a value: --%s %s", flag->name, flag->name, flag->value_name);
    }
    p->line.values[index] = (command_value){.flag = flag, .text = flag->value_name != NULL ? text : "1"};
    return true;
}

static bool take_flag(parser *p, int found, const char *word) {
    if (strcmp(word, "-h") != 0 && !check_spelling(p, word)) {
        return false;
    }
    switch (found) {
    case FOUND_HELP:
        return p->wants_help = true;
    case FOUND_VERSION:
        return p->wants_version = true;
    case FOUND_UNKNOWN:
        return problem_set(&p->why, "%.*s takes no value", (int)strcspn(word, "="), word);
    case FOUND_NO_VALUE:
        return take_value(p, optopt - FOUND_FLAG, NULL);
    default:
        return take_value(p, found - FOUND_FLAG, optarg);
    }
}

static bool read_arguments(parser *p, int argc, char **argv) {
    while (optind < argc) {
        const char *word = argv[optind];
        const int found = getopt_long(argc, argv, "-:h", p->options, NULL); /* In order, and printing nothing. */
        if (found == -1) {
            break;
        }
        if (!(found == FOUND_OPERAND ? take_operand(p, word) : take_flag(p, found, word))) {
            return false;
        }
    }
    while (optind < argc) { /* After "--". */
        if (!take_operand(p, argv[optind++])) {
            return false;
        }
    }
    return true;
}

static bool read_switch(parser *p, command_value *value) {
    static const char *const words[][2] = {{"0", "1"}, {"false", "true"}, {"no", "yes"}, {"off", "on"}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(value->text, words[i][0]) == 0) {
            value->text = NULL;
            return true;
        }
        if (strcasecmp(value->text, words[i][1]) == 0) {
            return true;
        }
    }
    return problem_set(&p->why, "%s='%s': expected 1 or 0 (or true or false)", value->flag->variable, value->text);
}

/* An empty variable counts as unset, since that is what a template leaves of a setting that nobody filled in. */
static bool fill_in_value(parser *p, const command_flag *flag, command_value *value) {
    const char *text = flag->variable != NULL ? getenv(flag->variable) : NULL;
    if (text != NULL && text[0] != '\0') {
        *value = (command_value){.flag = flag, .text = text, .from_variable = true};
        return flag->value_name != NULL || read_switch(p, value);
    }
    *value = (command_value){.flag = flag, .text = flag->fallback};
    return !flag->required || problem_set(&p->why, "%s needs --%s %s", p->chosen->name, flag->name, flag->value_name);
}

static bool fill_in_line(parser *p) {
    if (p->chosen->operand_name != NULL && p->line.operand == NULL) {
        return problem_set(&p->why, "%s needs a %s", p->chosen->name, p->chosen->operand_name);
    }
    for (size_t i = 0; i < p->chosen->flag_count; i++) {
        if (p->line.values[i].text == NULL && !fill_in_value(p, &p->chosen->flags[i], &p->line.values[i])) {
            return false;
        }
    }
    return true;
}

static int run_chosen(const parser *p) {
    if (p->wants_help) {
        command_print_help(p->chosen, p->commands, p->command_count);
        return EXIT_SUCCESS;
    }
    if (p->wants_version) {
        puts(PROGRAM_NAME " " TERRANE_VERSION);
        return EXIT_SUCCESS;
    }
    return p->chosen->run(&p->line);
}

int command_main(const command *const *commands, size_t count, int argc, char **argv) {
    parser p = {.commands = commands, .command_count = count, .chosen = commands[0]};
    for (size_t i = 1; i < count && argc > 1; i++) {
        if (strcmp(argv[1], commands[i]->name) == 0) {
            p.chosen = commands[i];
        }
    }
    describe_options(&p);
    const int skipped = p.chosen->name != NULL;
    if (!read_arguments(&p, argc - skipped, argv + skipped) || !(p.wants_help || p.wants_version || fill_in_line(&p))) {
        command_fail("%s", p.why.text);
        return EXIT_USAGE;
    }
    const int code = run_chosen(&p);
    return fflush(stdout) == 0 && !ferror(stdout) ? code : command_fail("cannot write to standard output");
}

bool command_parse_count(const char *text, unsigned long min, unsigned long max, unsigned long *count_out) {
    char *end;
    *count_out = strtoul(text, &end, 10);
    return isdigit((unsigned char)text[0]) && *end == '\0' && min <= *count_out && *count_out <= max;
}
