/* Admin commands over HTTP. The map may give only the few that read a little and change nothing. */
#include <string.h>

#include "command.h"
#include "http_request.h"
#include "json_line.h"

typedef struct {
    bridge_call call;
    admin *desk;
    slice line;
    json_t *reply;
} question;

static void on_answer(void *context, const json_t *reply) {
    question *asked = context;
    asked->reply = json_deep_copy(reply); /* Another thread reads it, while this one still has the original. */
    bridge_finish(&asked->call);
}

static void start_command(bridge_call *call) {
    question *asked = (question *)call;
    admin_run(asked->desk, asked->line, on_answer, asked);
}

json_t *http_ask(http_request *request, slice line) {
    question asked = {.call.run = start_command, .desk = request->def->desk, .line = line};
    http_on_loop(request, &asked.call);
    return asked.reply;
}

static bool is_for_the_map(const admin_command *command) {
    static const char *const names[] = {"regions", "regions largest", "region", "region cells",
                                        "cell",    "diffs",           "diff",   "zones"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(command->name, names[i]) == 0) {
            return true;
        }
    }
    return false;
}

void http_serve_ask(http_request *request) {
    const char *line = http_parameter(request, "command");
    command_line parsed;
    problem why;
    json_t *reply;
    if (!command_line_parse(slice_of_text(line), &parsed, &why)) {
        http_refuse(request, MHD_HTTP_BAD_REQUEST, why.text);
    } else if (!is_for_the_map(parsed.command)) {
        http_refuse(request, MHD_HTTP_FORBIDDEN, "the map cannot give that command; use terrane-admin");
    } else if ((reply = http_ask(request, slice_of_text(line))) != NULL) {
        json_line_append(&request->body, reply);
        json_decref(reply);
    }
    command_line_free(&parsed);
}
