/* Commands as data, and the checks that need no world. The server and terrane-admin share both. */
#ifndef COMMAND_H
#define COMMAND_H

#include <jansson.h>

#include "words.h"

#define ADMIN_MAX_PARAMETERS 7
#define ADMIN_PAGE_ROWS 1000
#define ADMIN_MAX_WAIT_S 300
#define ADMIN_MAX_RADIUS_M 65536 /* What txn_travellers takes. */

typedef enum {
    ADMIN_WORD,    /* An id, a name or an account. */
    ADMIN_PATH,    /* On the server's machine. terrane-admin makes a relative one absolute. */
    ADMIN_KEYWORD, /* The parameter's own name. */
    ADMIN_ASSIGNMENT,
    ADMIN_JSON,
    ADMIN_CIRCLE, /* X,Z,RADIUS */
    ADMIN_WAIT,
    ADMIN_ENTRY, /* A number in the journal. */
    ADMIN_X,
    ADMIN_Y, /* Metres, or `ground`. */
    ADMIN_Z,
    ADMIN_CELL_X,
    ADMIN_CELL_Z,
    ADMIN_REGION,
    ADMIN_RADIUS,
    ADMIN_DEGREES,
    ADMIN_SECONDS,
    ADMIN_SPEED,
    ADMIN_ROWS,
} admin_parameter_type;

typedef struct {
    const char *name;
    admin_parameter_type type;
    bool optional; /* The command may end just before it. */
    bool repeats;  /* Only the last one. */
} admin_parameter;

struct admin_request;
struct txn;

/* Each has one of the two handlers. */
typedef struct {
    const char *name; /* One word or two. */
    admin_parameter parameters[ADMIN_MAX_PARAMETERS + 1];
    /* Named as "--key KEY", or as "--apply" for a switch. Each may come anywhere, once. They end in an empty one. */
    const admin_parameter *options;
    const char *summary, *example;
    bool changes; /* A transaction that writes. In a pipeline, a run of these shares its commits. */
    bool audited; /* It goes in the audit log, as all with `changes` do. */
    void (*run)(struct admin_request *request);                      /* Calls admin_finish, now or later. */
    void (*transact)(struct admin_request *request, struct txn *tx); /* A world job: answered once it is durable. */
} admin_command;

const admin_command *command_table(size_t *count_out);

typedef struct {
    const admin_parameter *parameter;
    const char *word;
    double number;    /* Of a numeric type, within that type's limits. */
    double centre[2]; /* Of a circle, whose radius is the number. */
    bool on_ground;   /* A Y of `ground`. */
} admin_argument;

typedef struct {
    const admin_command *command;
    ARRAY(admin_argument) arguments, options;
    word_list words; /* What the arguments point into. */
} command_line;

/* False for wrong usage. Free the result either way. */
bool command_line_parse(slice text, command_line *out, problem *why);
void command_line_free(command_line *line);

const admin_argument *command_line_option(const command_line *line, const char *name); /* NULL if it was not given. */
double command_line_number(const command_line *line, const char *option_name, double otherwise);
bool command_line_is_option(const char *word); /* Of any command. */

/* For a `help` line: rows of command, usage, summary and example. NULL if it asks about a command that is unknown. */
json_t *command_line_help(const command_line *line, problem *why);

#endif
