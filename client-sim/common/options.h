/* A command's options as a table, from which both the parsing and --help come. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#define EXIT_USAGE 2
#define OPTIONS_MAX 16

/* Exactly one of `flag`, `text` and `number` is set: it is where the option's value goes. */
typedef struct {
    const char *name, *value_name, *summary;
    bool *flag;
    const char **text;
    double *number;
    double min, max; /* Of a number. */
} option_row;

typedef struct {
    const char *usage, *description, *examples;
    const option_row *rows;
    size_t row_count;
    const char **operand; /* Where the one word that is no option goes. NULL if the command takes none. */
} option_table;

/* False if the command should end now with `exit_status_out`: after --help, --version or one line on wrong usage. */
bool options_parse(const option_table *table, int argc, char **argv, int *exit_status_out);

/* Prints one line about wrong usage, and returns EXIT_USAGE. */
__attribute__((format(printf, 1, 2))) int options_refuse(const char *format, ...);
void options_print_version(void);

#endif
