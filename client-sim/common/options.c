#include "options.h"

#include <assert.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { OPTION_HELP = 'h', OPTION_VERSION = 256, OPTION_FIRST_ROW };

int options_refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("terrane-sim: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return EXIT_USAGE;
}

void options_print_version(void) {
    puts("terrane-sim " TERRANE_VERSION);
}

static void print_option(const char *name, const char *value_name, const char *summary) {
    char left[64];
    snprintf(left, sizeof left, "--%s %s", name, value_name ? value_name : "");
    printf("  %-23s%s\n", left, summary);
}

static void print_help(const option_table *table) {
    printf("Usage: terrane-sim %s\n\n%s\nOptions:\n", table->usage, table->description);
    for (size_t i = 0; i < table->row_count; i++) {
        print_option(table->rows[i].name, table->rows[i].value_name, table->rows[i].summary);
    }
    print_option("help", NULL, "Print this text.");
    print_option("version", NULL, "Print the version.");
    printf("\nExamples:\n%s", table->examples);
}

static bool store_value(const option_row *row, const char *value) {
    if (row->flag) {
        *row->flag = true;
    } else if (row->text) {
        *row->text = value;
    } else {
        char *end;
        *row->number = strtod(value, &end);
        if (end == value || *end != '\0' || !(*row->number >= row->min && *row->number <= row->max)) {
            options_refuse("--%s takes a number from %g to %g, not '%s'", row->name, row->min, row->max, value);
            return false;
        }
    }
    return true;
}

static void refuse_option(int code, char **argv) {
    if (code == ':') {
        options_refuse("%s needs a value", argv[optind - 1]);
    } else if (optopt > 0 && optopt < OPTION_VERSION && optopt != OPTION_HELP) {
        options_refuse("unknown option '-%c'; see terrane-sim %s --help", optopt, argv[0]);
    } else {
        options_refuse("unknown option '%s'; see terrane-sim %s --help", argv[optind - 1], argv[0]);
    }
}

bool options_parse(const option_table *table, int argc, char **argv, int *exit_status_out) {
    assert(table->row_count <= OPTIONS_MAX);
    struct option known[OPTIONS_MAX + 3] = {{"help", no_argument, NULL, OPTION_HELP},
                                            {"version", no_argument, NULL, OPTION_VERSION}};
    for (size_t i = 0; i < table->row_count; i++) {
        const option_row *row = &table->rows[i];
        known[i + 2] =
            (struct option){row->name, row->flag ? no_argument : required_argument, NULL, OPTION_FIRST_ROW + (int)i};
    }

    *exit_status_out = EXIT_USAGE;
    for (int code; (code = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (code == OPTION_HELP || code == OPTION_VERSION) {
            code == OPTION_HELP ? print_help(table) : options_print_version();
            *exit_status_out = EXIT_SUCCESS;
            return false;
        }
        if (code < OPTION_FIRST_ROW) {
            refuse_option(code, argv);
            return false;
        }
        if (!store_value(&table->rows[code - OPTION_FIRST_ROW], optarg)) {
            return false;
        }
    }
    if (table->operand && optind < argc) {
        *table->operand = argv[optind++];
    }
    if (optind < argc) {
        options_refuse("unexpected argument '%s'; see terrane-sim %s --help", argv[optind], argv[0]);
        return false;
    }
    return true;
}
