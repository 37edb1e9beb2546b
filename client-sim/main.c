/* terrane-sim: headless clients that exercise a server. This file only picks the command. */
#include <stdio.h>
#include <string.h>

#include "load_command.h"
#include "options.h"
#include "run_command.h"
#include "support/allocator.h"
#include "support/memory.h"
#include "view_command.h"
#include "walk_command.h"

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv); /* argv[0] is the command's name. Returns the exit status. */
} commands[] = {
    {"walk", "Walk far out and home again, and verify what the client saw.", walk_command},
    {"load", "Play with thousands of clients, and say what that costs the server.", load_command},
    {"run", "Play a Lua script with one bot or many.", run_command},
    {"view", "Write what a client draws at a place, as a glTF file.", view_command},
};

static void print_help(FILE *out) {
    fputs("Usage: terrane-sim COMMAND [OPTION...]\n\nHeadless clients for a Terrane server.\n\nCommands:\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        fprintf(out, "  %-8s%s\n", commands[i].name, commands[i].summary);
    }
    fputs("\nExamples:\n  terrane-sim walk --km 100\n  terrane-sim walk --help\n"
          "  terrane-sim load --bots 500 --scenario spread\n"
          "  terrane-sim run client-sim/bots/trader.lua --bots 20\n  terrane-sim view 0 0 --glb spawn.glb\n",
          out);
}

int main(int argc, char **argv) {
    allocator_drop_thread_caches(argv);
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        options_print_version();
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0) {
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    return options_refuse("unknown command '%s'; see terrane-sim --help", argv[1]);
}
