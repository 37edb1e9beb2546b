/* terrane-admin: sends one command to a running server, and prints its reply. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "client/exchange.h"
#include "client/render.h"
#include "command.h"
#include "json_line.h"

#define EXIT_USAGE 2
#define DEFAULT_TIMEOUT_S 600
#define MAX_TIMEOUT_S 1000000

static const char introduction[] =
    "Usage: terrane-admin [--admin SOCKET] [--json] [--timeout SECONDS] COMMAND...\n"
    "Inspect and change the world of a running terrane-server.\n"
    "\n"
    "Options:\n"
    "  --admin SOCKET     The server's admin socket. Default: $TERRANE_ADMIN, else\n"
    "                     admin.sock in $TERRANE_DATA, else data/admin.sock.\n"
    "  --json             Print the reply as one JSON object.\n"
    "  --timeout SECONDS  How long to wait for the reply; 0 for no limit. Default: 600.\n"
    "  --help             Show this, or with a COMMAND, explain it.\n"
    "  --version          Show the version.\n"
    "\n"
    "Commands:\n";

static const char conclusion[] = "\n"
                                 "Coordinates are metres and angles are degrees. Y may be `ground`. ID is an id, a\n"
                                 "placed object's name or an account. Exits 1 on failure and 2 on wrong usage.\n"
                                 "\n"
                                 "Examples:\n"
                                 "  terrane-admin status\n"
                                 "  terrane-admin find chest -40 12.5 300\n"
                                 "  terrane-admin --json spawn chest 10 ground -20 opened=true\n"
                                 "  terrane-admin --admin /var/lib/terrane/admin.sock time advance 3600\n";

typedef struct {
    const char *socket_path;
    double timeout_s;
    bool json, help, version;
    ARRAY(const char *) words;
    problem mistake; /* Empty if there is none. Reading goes on after one, to see a later --json. */
} options;

static void reject_option(options *chosen, const char *word) {
    static const char *const known[] = {"--admin", "--json", "--timeout", "--help", "--version"};
    suggestion search = {.misspelt = word};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        suggestion_consider(&search, known[i]);
    }
    problem_set(&chosen->mistake, "unknown option '%s'%s", words_excerpt(word).text, search.best ? "" : "; see --help");
    problem_suggest(&chosen->mistake, &search);
}

static void read_timeout(options *chosen, const char *text) {
    char *end;
    chosen->timeout_s = strtod(text, &end);
    if (end == text || *end != '\0' || !(chosen->timeout_s >= 0 && chosen->timeout_s <= MAX_TIMEOUT_S)) {
        problem_set(&chosen->mistake, "--timeout needs a number of seconds up to %d, or 0 for no limit", MAX_TIMEOUT_S);
    }
}

/* Not getopt, which would take -40 for an option. */
static options read_options(char **words) {
    options chosen = {.timeout_s = DEFAULT_TIMEOUT_S};
    bool options_ended = false;
    for (; *words; words++) {
        const char *word = *words;
        if (options_ended || command_line_is_option(word) || (strncmp(word, "--", 2) != 0 && strcmp(word, "-h") != 0)) {
            array_push(&chosen.words, word);
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--json") == 0) {
            chosen.json = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            chosen.help = true;
        } else if (strcmp(word, "--version") == 0) {
            chosen.version = true;
        } else if (strncmp(word, "--timeout=", strlen("--timeout=")) == 0) {
            read_timeout(&chosen, word + strlen("--timeout="));
        } else if (strcmp(word, "--timeout") == 0) {
            read_timeout(&chosen, words[1] && strncmp(words[1], "--", 2) != 0 ? *++words : "");
        } else if (strncmp(word, "--admin=", strlen("--admin=")) == 0) {
            chosen.socket_path = word + strlen("--admin=");
        } else if (strcmp(word, "--admin") != 0) {
            reject_option(&chosen, word);
        } else if (words[1] && strncmp(words[1], "--", 2) != 0) {
            chosen.socket_path = *++words;
        } else {
            problem_set(&chosen.mistake, "--admin needs the path of a socket");
        }
    }
    return chosen;
}

/* The words as a request. With --help, a request for help on them. */
static bool compose_line(const options *chosen, buffer *line, problem *why) {
    if (chosen->help) {
        words_append(line, "help");
    }
    for (size_t i = 0; i < chosen->words.count; i++) {
        if (!words_append(line, chosen->words.items[i])) {
            return problem_set(why, "word %zu of the command is not UTF-8 text", i + 1);
        }
    }
    return true;
}

/* The server has a working directory of its own, and the operator means this one. */
static void anchor_path(const command_line *line, buffer *text) {
    const admin_argument *only = line->arguments.count == 1 ? line->arguments.items : NULL;
    char here[PATH_MAX];
    if (!only || only->parameter->type != ADMIN_PATH || only->word[0] == '/' || !getcwd(here, sizeof here)) {
        return;
    }
    json_t *path = json_sprintf("%s/%s", here, only->word);
    if (path) {
        text->size = 0;
        words_append(text, line->command->name);
        words_append(text, json_string_value(path));
        for (size_t i = 1; i < line->words.count; i++) { /* Its options. */
            if (line->words.items[i] != only->word) {
                words_append(text, line->words.items[i]);
            }
        }
        json_decref(path);
    }
}

static const char *environment(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static json_t *ask_server(const options *chosen, slice line) {
    char in_data_folder[PATH_MAX];
    snprintf(in_data_folder, sizeof in_data_folder, "%s/admin.sock", environment("TERRANE_DATA", "data"));
    return exchange_line(chosen->socket_path ? chosen->socket_path : environment("TERRANE_ADMIN", in_data_folder), line,
                         chosen->timeout_s);
}

/* The socket gives a long listing in pages, and this joins them. */
static json_t *ask_for_all_pages(const options *chosen, slice line) {
    json_t *whole = ask_server(chosen, line);
    for (const char *next; (next = json_string_value(json_object_get(whole, "next")));) {
        json_t *page = ask_server(chosen, slice_of_text(next)), *rows;
        if (!json_is_true(json_object_get(page, "ok"))) {
            json_decref(whole);
            return page;
        }
        json_object_del(whole, "next");
        json_object_set(whole, "next", json_object_get(page, "next"));
        const char *field;
        json_object_foreach(page, field, rows) {
            json_array_extend(json_object_get(whole, field), rows);
        }
        json_decref(page);
    }
    return whole;
}

static void print_json(const json_t *reply) {
    buffer line = {0};
    json_line_append(&line, reply);
    buffer_append(&line, "\n", 1);
    fwrite(line.data, 1, line.size, stdout);
    buffer_free(&line);
}

static const char *text_of(const json_t *map, const char *key) {
    const char *text = json_string_value(json_object_get(map, key));
    return text ? text : "";
}

static void print_failure(const json_t *reply) {
    fputs("terrane-admin: ", stderr);
    render_line(stderr, text_of(reply, "error"));
    const json_t *mistakes = json_object_get(reply, "mistakes");
    for (size_t i = 1; json_is_string(json_array_get(mistakes, i)); i++) { /* The error holds the first. */
        render_line(stderr, json_string_value(json_array_get(mistakes, i)));
    }
}

/* Takes the reply, and returns the exit status. */
static int report(const options *chosen, json_t *reply, int status_on_failure) {
    const bool ok = json_is_true(json_object_get(reply, "ok"));
    if (!ok) {
        print_failure(reply);
    }
    if (chosen->json) {
        print_json(reply);
    } else if (ok || json_object_get(reply, "damage") || json_object_get(reply, "fenced")) {
        json_object_del(reply, "error");
        render_reply(stdout, reply);
    }
    json_decref(reply);
    return ok ? EXIT_SUCCESS : status_on_failure;
}

static void print_all_commands(const json_t *rows) {
    int usage_width = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const int width = (int)strlen(text_of(json_array_get(rows, i), "usage"));
        usage_width = width > usage_width ? width : usage_width;
    }
    fputs(introduction, stdout);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        printf("  %-*s  %s\n", usage_width, text_of(row, "usage"), text_of(row, "summary"));
    }
    fputs(conclusion, stdout);
}

static void print_some_commands(const json_t *rows) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        printf("Usage: terrane-admin %s\n%s\n", text_of(row, "usage"), text_of(row, "summary"));
        for (const char *option = text_of(row, "options"); (option = strchr(option, '[')); option++) {
            printf("  %.*s\n", (int)strcspn(option + 1, "]"), option + 1);
        }
        printf("\nExample:\n  terrane-admin %s\n", text_of(row, "example"));
    }
}

/* Help needs no server. */
static int show_help(const options *chosen, const command_line *line) {
    problem why;
    json_t *rows = command_line_help(line, &why);
    if (!rows) {
        return report(chosen, json_line_failure(why.text), EXIT_USAGE);
    }
    if (chosen->json) {
        return report(chosen, json_pack("{sb so}", "ok", true, "commands", rows), EXIT_FAILURE);
    }
    if (line->arguments.count == 0) {
        print_all_commands(rows);
    } else {
        print_some_commands(rows);
    }
    json_decref(rows);
    return EXIT_SUCCESS;
}

static int show_version(const options *chosen) {
    if (chosen->json) {
        return report(chosen, json_pack("{sb ss}", "ok", true, "version", TERRANE_VERSION), EXIT_FAILURE);
    }
    puts("terrane-admin " TERRANE_VERSION);
    return EXIT_SUCCESS;
}

static int run(const options *chosen) {
    if (chosen->mistake.text[0]) {
        return report(chosen, json_line_failure(chosen->mistake.text), EXIT_USAGE);
    }
    if (chosen->version) {
        return show_version(chosen);
    }
    buffer text = {0};
    command_line line = {0};
    problem why;
    int status;
    if (!compose_line(chosen, &text, &why) || !command_line_parse(buffer_slice(&text), &line, &why)) {
        status = report(chosen, json_line_failure(why.text), EXIT_USAGE);
    } else if (strcmp(line.command->name, "help") == 0) {
        status = show_help(chosen, &line);
    } else {
        anchor_path(&line, &text);
        status = report(chosen, ask_for_all_pages(chosen, buffer_slice(&text)), EXIT_FAILURE);
    }
    command_line_free(&line);
    buffer_free(&text);
    return status;
}

int main(int argc, char **argv) {
    options chosen = read_options(argv + (argc > 0));
    const int status = run(&chosen);
    array_free(&chosen.words);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "terrane-admin: cannot write the reply: %s\n", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
