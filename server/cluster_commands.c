/* terrane-server split and gather: from one data folder into a stopped cluster's zones, and back. */
#include <stdio.h>

#include "cluster_flags.h"
#include "commands.h"
#include "data_reader.h"
#include "json_line.h"
#include "partition.h"
#include "patching.h"

int cluster_flags_read(const command_value *first, nats_settings *settings_out) {
    *settings_out = (nats_settings){first[0].text, first[1].text, first[2].text, first[3].text, first[4].text};
    for (size_t i = 1; i < NATS_FLAG_COUNT; i++) {
        if (first[i].text != NULL && settings_out->urls == NULL) {
            return command_refuse(&first[i], "there is no NATS to use it with; add --cluster");
        }
    }
    if ((first[3].text == NULL) != (first[4].text == NULL)) {
        return command_refuse(&first[first[3].text != NULL ? 3 : 4], "--nats-cert and --nats-key go together");
    }
    return EXIT_SUCCESS;
}

enum { FLAG_WORLD, FLAG_DATA, FLAG_NATS, FLAG_OWN = FLAG_NATS + NATS_FLAG_COUNT, FLAG_JSON };

static const command_flag split_flags[] = {
    [FLAG_WORLD] = {"world", "DIR", "TERRANE_WORLD", .required = true, .help = "The world folder, with its zones."},
    [FLAG_DATA] = {"data", "DIR", "TERRANE_DATA", "./data", .help = "A single server's data folder."},
    NATS_FLAGS(FLAG_NATS, true, "The cluster's NATS servers, with commas between them."),
    [FLAG_OWN] = {"replace", .help = "Discard what the zones hold now."},
    [FLAG_JSON] = {"json", .help = "Print the outcome as one JSON object."},
};

static const command_flag gather_flags[] = {
    [FLAG_WORLD] = {"world", "DIR", "TERRANE_WORLD", .required = true,
                    .help = "The world folder, with the zones that were served."},
    [FLAG_DATA] = {"data", "DIR", .required = true, .help = "A new or empty folder to fill."},
    NATS_FLAGS(FLAG_NATS, false, "The cluster's NATS servers, with commas between them."),
    [FLAG_OWN] = {"folders", "DIR,...", .help = "Read each zone's last owner's data folder, in place of NATS."},
    [FLAG_JSON] = {"json", .help = "Print the outcome as one JSON object."},
};

typedef struct {
    content *base;
    migrations *steps;
    partition_def def;
    const char *own_flag;
} partition_job;

typedef bool partition_work(const partition_job *job, problem *why);

static int run(const command_line *line, partition_work *work, const char *deed) {
    partition_job job = {.def.data_folder = line->values[FLAG_DATA].text, .own_flag = line->values[FLAG_OWN].text};
    int code = cluster_flags_read(&line->values[FLAG_NATS], &job.def.nats);
    if (code != EXIT_SUCCESS) {
        return code;
    }
    problem_list mistakes = {0};
    job.def.base = job.base = content_load(line->values[FLAG_WORLD].text, &mistakes);
    job.steps = job.base != NULL ? migrations_load(job.base, &mistakes) : NULL;
    for (size_t i = 0; i < mistakes.count; i++) {
        code = command_fail("%s", mistakes.items[i].text);
    }
    problem why = {"this world has no zones; give `zones` to world() in world.lua"};
    if (mistakes.count > 0) {
        why = mistakes.items[0];
    }
    array_free(&mistakes);
    const unsigned count = job.steps != NULL ? content_get_settings(job.base)->zones.count : 0;
    if (code == EXIT_SUCCESS && (count == 0 || !work(&job, &why))) {
        code = command_fail("%s", why.text);
    }
    if (line->values[FLAG_JSON].text != NULL) {
        command_print_json(code == EXIT_SUCCESS ? json_pack("{sb si}", "ok", true, "zones", (int)count)
                                                : json_line_failure(why.text));
    } else if (code == EXIT_SUCCESS) {
        printf("%s: %s %u zone%s\n", job.def.data_folder, deed, count, count == 1 ? "" : "s");
    }
    migrations_destroy(job.steps);
    content_destroy(job.base);
    return code;
}

/* As a start on it would, since no zone can do that for itself. Opening it to read first shows that it exists. */
static bool patch_folder(const partition_job *job, problem *why) {
    const char *folder = job->def.data_folder;
    data_reader reader;
    const bool exists = data_reader_open(&reader, folder, why);
    data_reader_close(&reader);
    uv_loop_t events;
    if (!exists || (uv_loop_init(&events) != 0 && !problem_set(why, "cannot start an event loop"))) {
        return false;
    }
    store *storage = store_open(&events, folder, why);
    const bool fits = storage != NULL && patching_run(job->base, job->steps, storage, folder, false, why);
    store_close(storage);
    uv_run(&events, UV_RUN_DEFAULT);
    uv_loop_close(&events);
    return fits;
}

static bool split(const partition_job *job, problem *why) {
    return patch_folder(job, why) && partition_split(&job->def, job->own_flag != NULL, why);
}

static bool gather(const partition_job *job, problem *why) {
    return partition_gather(&job->def, job->own_flag, why);
}

static int run_split(const command_line *line) {
    return run(line, split, "split into");
}

static int run_gather(const command_line *line) {
    if ((line->values[FLAG_NATS].text == NULL) == (line->values[FLAG_OWN].text == NULL)) {
        command_fail("give either --cluster or --folders");
        return EXIT_USAGE;
    }
    return run(line, gather, "gathered from");
}

const command split_command = {
    .name = "split",
    .summary = "Bring a data folder into the zones of a stopped cluster.",
    .flags = split_flags,
    .flag_count = COUNT_OF(split_flags),
    .examples = "  terrane-server split --world my-world --data my-data --cluster nats://127.0.0.1:4222\n",
    .run = run_split,
};

const command gather_command = {
    .name = "gather",
    .summary = "Make one data folder of all the zones of a stopped cluster.",
    .flags = gather_flags,
    .flag_count = COUNT_OF(gather_flags),
    .examples = "  terrane-server gather --world my-world --data whole --cluster nats://127.0.0.1:4222\n",
    .run = run_gather,
};
