/* terrane-server token: what a studio's backend does at each login. */
#include <stdio.h>
#include <stdlib.h>

#include "access/key_file.h"
#include "access/token.h"
#include "account_name.h"
#include "commands.h"
#include "support/memory.h"

enum { FLAG_KEY_FILE, FLAG_LIFETIME, FLAG_JSON };

static const command_flag flags[] = {
    [FLAG_KEY_FILE] = {"token-key-file", "FILE", "TERRANE_TOKEN_KEY_FILE", .required = true,
                       .help = "The server's key file. Its first key is used."},
    [FLAG_LIFETIME] = {"lifetime", "SECONDS", NULL, "300", .help = "How long the token waits to be used."},
    [FLAG_JSON] = {"json", .help = "Print it as a JSON object."},
};

static int issue(const command_line *line) {
    unsigned long lifetime_s;
    if (!command_parse_count(line->values[FLAG_LIFETIME].text, 1, TOKEN_MAX_LIFETIME_S, &lifetime_s)) {
        return command_refuse(&line->values[FLAG_LIFETIME], "expected a whole number from 1 to %d",
                              TOKEN_MAX_LIFETIME_S);
    }
    const char *wrong = account_name_fault(line->operand);
    if (wrong != NULL) {
        command_fail("%s", wrong);
        return EXIT_USAGE;
    }
    key_ring ring;
    key_fault fault;
    if (!key_file_read(line->values[FLAG_KEY_FILE].text, &ring, &fault)) {
        return command_fail("%s", fault.text);
    }
    const token_text made = token_issue(ring.keys[0], line->operand, (int64_t)lifetime_s);
    printf(line->values[FLAG_JSON].text != NULL ? "{\"ok\":true,\"token\":\"%s\"}\n" : "%s\n", made.text);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : command_fail("the token could not be written");
}

const command token_command = {
    .name = "token",
    .operand_name = "ACCOUNT",
    .summary = "Print a token with which the account can log in once.",
    .flags = flags,
    .flag_count = COUNT_OF(flags),
    .examples = "  openssl rand -hex 32 > token.key\n"
                "  terrane-server token alice --token-key-file token.key\n",
    .run = issue,
};
