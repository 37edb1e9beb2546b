#include "command_help.h"

#include <stdio.h>

#define HELP_COLUMN 30

static void print_usage(const char *lead, const command *shown) {
    printf("%-6s " PROGRAM_NAME, lead);
    if (shown->name != NULL) {
        printf(" %s", shown->name);
    }
    if (shown->operand_name != NULL) {
        printf(" %s", shown->operand_name);
    }
    for (size_t i = 0; i < shown->flag_count; i++) {
        if (shown->flags[i].required) {
            printf(" --%s %s", shown->flags[i].name, shown->flags[i].value_name);
        }
    }
    puts(" [FLAGS]");
}

static void print_flag(const command_flag *flag) {
    const int width = printf("  --%s %s", flag->name, flag->value_name != NULL ? flag->value_name : "");
    printf("%*s%s", width < HELP_COLUMN - 2 ? HELP_COLUMN - width : 2, "", flag->help);
    if (flag->fallback != NULL) {
        printf(" Default: %s", flag->fallback);
    }
    putchar('\n');
}

static void print_variables(const command *chosen) {
    const char *heading = "\nEnvironment (a flag wins over its variable, and a switch is 1 or 0):\n";
    for (size_t i = 0; i < chosen->flag_count; i++) {
        const command_flag *flag = &chosen->flags[i];
        if (flag->variable != NULL) {
            printf("%s  %-*s  --%s\n", heading, HELP_COLUMN - 4, flag->variable, flag->name);
            heading = "";
        }
    }
}

void command_print_help(const command *chosen, const command *const *commands, size_t count) {
    const size_t listed = chosen->name == NULL ? count : 0;
    print_usage("Usage:", chosen);
    for (size_t i = 1; i < listed; i++) {
        print_usage("", commands[i]);
    }
    printf("\n%s\n\nFlags:\n", chosen->summary);
    for (size_t i = 0; i < chosen->flag_count; i++) {
        print_flag(&chosen->flags[i]);
    }
    print_flag(&(command_flag){.name = "help", .help = "Show this help."});
    print_flag(&(command_flag){.name = "version", .help = "Show the version."});
    print_variables(chosen);
    for (size_t i = 1; i < listed; i++) {
        printf("%s  %-*s%s\n", i == 1 ? "\nCommands (each has its own --help):\n" : "", HELP_COLUMN - 2,
               commands[i]->name, commands[i]->summary);
    }
    printf("\nExamples:\n%s", chosen->examples);
}
