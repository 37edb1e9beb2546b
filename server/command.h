/* The command line. A command is described as data, and its parsing, its variables and its help all come from that. */
#ifndef COMMAND_H
#define COMMAND_H

#include <jansson.h>
#include <stddef.h>

#include "problem.h"

#define PROGRAM_NAME "terrane-server"
#define COMMAND_MAX_FLAGS 32
#define EXIT_USAGE 2

typedef struct {
    const char *name;       /* Without the dashes. */
    const char *value_name; /* "DIR", or NULL for a switch. */
    const char *variable;   /* Read from the environment if the flag is absent. May be NULL. */
    const char *fallback;   /* Used if both are absent. May be NULL. */
    bool required;
    const char *help;
} command_flag;

typedef struct {
    const command_flag *flag;
    const char *text; /* Never empty. NULL if it is absent, or is a switch that is off. */
    bool from_variable;
} command_value;

typedef struct {
    const char *operand;
    command_value values[COMMAND_MAX_FLAGS]; /* In the order of the command's flags. */
} command_line;

typedef struct {
    const char *name;         /* NULL for what the program does by default. */
    const char *operand_name; /* "FILE" if it takes one word that is not a flag. */
    const char *summary;
    const command_flag *flags;
    size_t flag_count;
    const char *examples; /* Whole lines. */
    int (*run)(const command_line *line);
} command;

/* Runs the command that the arguments name, or else the first, and returns the exit code. */
int command_main(const command *const *commands, size_t count, int argc, char **argv);

bool command_parse_count(const char *text, unsigned long min, unsigned long max, unsigned long *count_out);

void command_print_json(json_t *result); /* On one line of stdout. Takes the result. */

/* Each prints one line on stderr. The first returns EXIT_FAILURE, and the second EXIT_USAGE. */
__attribute__((format(printf, 1, 2))) int command_fail(const char *format, ...);
__attribute__((format(printf, 2, 3))) int command_refuse(const command_value *value, const char *format, ...);

#endif
