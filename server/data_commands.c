/* terrane-server backup, verify, export and import: the commands that work on a data folder and need no world. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "archive.h"
#include "commands.h"
#include "data_reader.h"
#include "json_line.h"
#include "support/memory.h"

enum { FLAG_DATA, FLAG_JSON, FLAG_SCOPE, FLAG_OUTPUT, FLAG_SKIP_DAMAGED };

static const command_flag flags[] = {
    [FLAG_DATA] = {"data", "DIR", "TERRANE_DATA", "./data", .help = "The data folder."},
    [FLAG_JSON] = {"json", .help = "Print the outcome as one JSON object."},
    [FLAG_SCOPE] = {"scope", "SCOPES", .help = "Only some of world,accounts,bans,values. Default: all"},
    [FLAG_OUTPUT] = {"output", "FILE", .help = "A new file to write. Default: standard output"},
    [FLAG_SKIP_DAMAGED] = {"skip-damaged", .help = "Leave out damaged records, and list them, instead of failing."},
};

#define COMMON_FLAGS 2

/* Adds to `result`, and on success says in `why` what it did. */
typedef bool data_work(const command_line *line, json_t *result, problem *why);

static void print_damage(FILE *out, const json_t *result) {
    const json_t *rows = json_object_get(result, "damage");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        fprintf(out, "%s\n", archive_describe_damage(json_array_get(rows, i)).text);
    }
    if (json_is_true(json_object_get(result, "truncated"))) {
        fprintf(out, "(only the first %zu are listed)\n", json_array_size(rows));
    }
}

static bool exports_to_stdout(const command_line *line) {
    return line->values[FLAG_OUTPUT].flag != NULL && line->values[FLAG_OUTPUT].text == NULL;
}

/* Takes the result, and returns the exit code. */
static int report(const command_line *line, json_t *result, bool ok, const problem *why) {
    if (!ok) {
        json_object_update_new(result, json_line_failure(why->text));
    }
    const bool as_json = line->values[FLAG_JSON].text != NULL;
    FILE *out = exports_to_stdout(line) ? stderr : stdout;
    if (as_json) {
        json_dumpf(result, out, JSON_COMPACT);
        fputc('\n', out);
    } else {
        print_damage(out, result);
    }
    if (ok && !as_json) {
        fprintf(out, "%s\n", why->text);
    }
    json_decref(result);
    fflush(out);
    return ok ? EXIT_SUCCESS : as_json ? EXIT_FAILURE : command_fail("%s", why->text);
}

static int work_and_report(const command_line *line, data_work *work) {
    signal(SIGXFSZ, SIG_IGN); /* A limit on the size of files is an error from write(). */
    json_t *result = json_pack("{sb}", "ok", true);
    problem why;
    const bool ok = work(line, result, &why);
    return report(line, result, ok, &why);
}

/* LMDB trusts its own pages, so a damaged one can crash whoever reads it. A child reads, and this process explains. */
static int work_in_child(const command_line *line, data_work *work) {
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE};
    signal(SIGCHLD, SIG_DFL);
    const pid_t parent = getpid(), child = fork();
    if (child == 0) {
        for (size_t i = 0; i < COUNT_OF(crashes); i++) {
            signal(crashes[i], SIG_DFL);
        }
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        return getppid() == parent ? work_and_report(line, work) : EXIT_FAILURE;
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        return command_fail("cannot run a process to read the data: %s", strerror(errno));
    }
    if (WIFEXITED(status) || WTERMSIG(status) == SIGPIPE) {
        return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
    }
    problem why;
    problem_set(&why, "it was ended before it had finished (%s)", strsignal(WTERMSIG(status)));
    for (size_t i = 0; i < COUNT_OF(crashes); i++) {
        if (WTERMSIG(status) == crashes[i]) {
            problem_set(&why,
                        "the data file in '%s' has damaged pages, and cannot be read through (%s); restore a backup",
                        line->values[FLAG_DATA].text, strsignal(crashes[i]));
        }
    }
    return report(line, json_pack("{sb}", "ok", false), false, &why);
}

static json_int_t count_in(const json_t *result, const char *key) {
    return json_integer_value(json_object_get(result, key));
}

static bool back_up(const command_line *line, json_t *result, problem *why) {
    int64_t bytes;
    if (!data_backup(line->values[FLAG_DATA].text, line->operand, &bytes, why)) {
        return false;
    }
    json_object_update_new(result,
                           json_pack("{so sI}", "path", json_line_text(line->operand), "bytes", (json_int_t)bytes));
    problem_set(why, "%s: a backup of %jd bytes", line->operand, (intmax_t)bytes);
    return true;
}

static bool verify(const command_line *line, json_t *result, problem *why) {
    data_reader reader;
    const disk_view view = data_reader_view(&reader);
    const bool sound =
        data_reader_open(&reader, line->values[FLAG_DATA].text, why) && archive_verify(&view, result, why);
    data_reader_close(&reader);
    if (sound) {
        problem_set(why, "%s: no damage in %lld records", line->values[FLAG_DATA].text, count_in(result, "records"));
    }
    return sound;
}

/* They have been checked. */
static scope_set scopes_of(const command_line *line) {
    scope_set scopes;
    scope_parse(line->values[FLAG_SCOPE].text, &scopes, &(problem){0});
    return scopes;
}

static bool export_to_file(const disk_view *view, const char *path, scope_set scopes, bool skip_damaged, json_t *result,
                           problem *why) {
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DATA_FILE_MODE);
    FILE *out = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (out == NULL) {
        return problem_set(why, "cannot create '%s': %s", path, strerror(errno));
    }
    const bool written = archive_export(view, out, scopes, skip_damaged, result, why) &&
                         (fsync(descriptor) == 0 || problem_set(why, "cannot write '%s': %s", path, strerror(errno)));
    fclose(out);
    if (written) {
        json_object_set_new(result, "path", json_line_text(path));
    } else {
        unlink(path);
    }
    return written;
}

static bool export(const command_line *line, json_t *result, problem *why) {
    const char *path = line->values[FLAG_OUTPUT].text;
    const bool skip_damaged = line->values[FLAG_SKIP_DAMAGED].text != NULL;
    data_reader reader;
    const disk_view view = data_reader_view(&reader);
    const bool written = data_reader_open(&reader, line->values[FLAG_DATA].text, why) &&
                         (path ? export_to_file(&view, path, scopes_of(line), skip_damaged, result, why)
                               : archive_export(&view, stdout, scopes_of(line), skip_damaged, result, why));
    data_reader_close(&reader);
    if (written) {
        problem_set(why, "exported %lld lines", count_in(result, "lines"));
    }
    return written;
}

static bool import(const command_line *line, json_t *result, problem *why) {
    const bool is_stdin = strcmp(line->operand, "-") == 0;
    FILE *in = is_stdin ? stdin : fopen(line->operand, "re");
    if (in == NULL) {
        return problem_set(why, "cannot read '%s': %s", line->operand, strerror(errno));
    }
    const char *folder = line->values[FLAG_DATA].text;
    const bool imported = archive_import(in, is_stdin ? "stdin" : line->operand, scopes_of(line), folder, result, why);
    fclose(in);
    if (imported) {
        problem_set(why, "%s: imported %lld lines", folder, count_in(result, "lines"));
    }
    return imported;
}

static int run_backup(const command_line *line) {
    return work_in_child(line, back_up);
}

static int run_verify(const command_line *line) {
    return work_in_child(line, verify);
}

/* With --json it is also the outcome, which the server passes on to its admin socket. */
static bool check_scopes(const command_line *line) {
    problem why;
    if (scope_parse(line->values[FLAG_SCOPE].text, &(scope_set){0}, &why)) {
        return true;
    }
    command_refuse(&line->values[FLAG_SCOPE], "%s", why.text);
    if (line->values[FLAG_JSON].text != NULL) {
        report(line, json_object(), false, &why);
    }
    return false;
}

static int run_export(const command_line *line) {
    return check_scopes(line) ? work_in_child(line, export) : EXIT_USAGE;
}

static int run_import(const command_line *line) {
    return check_scopes(line) ? work_and_report(line, import) : EXIT_USAGE;
}

const command backup_command = {
    .name = "backup",
    .operand_name = "DIR",
    .summary = "Copy the data to a new or empty folder. Start on the copy to restore it.",
    .flags = flags,
    .flag_count = COMMON_FLAGS,
    .examples = "  terrane-server backup /backups/monday --data my-data\n",
    .run = run_backup,
};

const command verify_command = {
    .name = "verify",
    .summary = "Check all that a data folder holds, and list any damage.",
    .flags = flags,
    .flag_count = COMMON_FLAGS,
    .examples = "  terrane-server verify --data /backups/monday\n",
    .run = run_verify,
};

const command export_command = {
    .name = "export",
    .summary = "Write all that a data folder holds as JSON Lines.",
    .flags = flags,
    .flag_count = COUNT_OF(flags),
    .examples = "  terrane-server export --data my-data --output world.jsonl\n"
                "  terrane-server export --data my-data | jq -c 'select(.kind == \"chest\")'\n",
    .run = run_export,
};

const command import_data_command = {
    .name = "import",
    .operand_name = "FILE",
    .summary = "Make a new data folder from an export; - is standard input.",
    .flags = flags,
    .flag_count = FLAG_SCOPE + 1,
    .examples = "  terrane-server import world.jsonl --data new-data\n"
                "  terrane-server import world.jsonl --data new-map --scope accounts,bans\n",
    .run = run_import,
};
