/* The commands about the stored data as a whole: its health, and backing it up, verifying and exporting it. */
#include "json_line.h"
#include "request.h"

void admin_reply_health(admin_request *request) {
    const char *failure = world_get_stats(request->w).disk_failure;
    admin_reply(request, "disk_failure", failure ? json_line_text(failure) : json_null());
    size_t count;
    const world_fence *fences = world_fences(request->w, &count);
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(
            rows, json_pack("{ss so}", "place", fences[i].place, "why", json_line_text(fences[i].why.text)));
    }
    admin_reply(request, "fenced", rows);
}

/* A fenced cell does not fail it: a supervisor would restart a server that serves all the rest, and mend nothing. */
void admin_health(admin_request *request) {
    admin_reply_health(request);
    const char *failure = json_string_value(json_object_get(request->reply, "disk_failure"));
    if (failure) {
        problem why;
        problem_set(&why, "changes are being refused: %s", failure);
        json_object_update_new(request->reply, json_line_failure(why.text));
    }
    admin_finish(request, NULL);
}

static void on_errand_done(void *context, json_t *reply) {
    admin_finish_with(context, reply);
}

void admin_run_errand(admin_request *request) {
    if (!request->host.run_errand) {
        admin_finish(request, "this server has no data folder");
        return;
    }
    const admin_argument *scopes = command_line_option(&request->line, "--scope");
    const admin_errand errand = {.scopes = scopes ? scopes->word : NULL,
                                 .command = request->line.command->name,
                                 .path = request->line.arguments.count > 0 ? request->arguments[0].word : NULL,
                                 .context = request,
                                 .done = on_errand_done};
    request->host.run_errand(request->host.context, errand);
}
