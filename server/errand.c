#include "errand.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "json_line.h"
#include "log.h"

#define NICENESS 10 /* The ticks come first. */

struct errand {
    errand **slot;
    admin_errand asked;
    pid_t process;
    int output; /* The pipe from its stdout. */
    uv_thread_t thread;
    uv_async_t ended;
    buffer printed; /* The thread's until it has ended. */
};

/* The process is left for the loop to reap, so that its id cannot be another's when the loop cancels it. */
static void read_output(void *context) {
    errand *self = context;
    uint8_t chunk[4096];
    for (ssize_t size; (size = read(self->output, chunk, sizeof chunk)) != 0 && (size > 0 || errno == EINTR);) {
        buffer_append(&self->printed, chunk, size > 0 ? (size_t)size : 0);
    }
    siginfo_t ignored;
    while (waitid(P_PID, (id_t)self->process, &ignored, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
    uv_async_send(&self->ended);
}

static void free_errand(uv_handle_t *ended) {
    errand *self = ended->data;
    buffer_free(&self->printed);
    free(self);
}

static void finish(errand *self, const char *if_silent) {
    uv_thread_join(&self->thread);
    waitpid(self->process, NULL, 0);
    close(self->output);
    json_t *reply = json_loadb((const char *)self->printed.data, self->printed.size, 0, NULL);
    if (reply == NULL) {
        reply = json_line_failure(if_silent);
    }
    const char *error = json_string_value(json_object_get(reply, "error"));
    log_write(error ? LOG_LEVEL_ERROR : LOG_LEVEL_INFO, "%s: %s", self->asked.command, error ? error : "done");
    *self->slot = NULL;
    uv_close((uv_handle_t *)&self->ended, free_errand);
    self->asked.done(self->asked.context, reply);
}

static void on_ended(uv_async_t *ended) {
    finish(ended->data, "its process was ended before it had finished");
}

/* Not uv_spawn, whose fork would stall the loop for as long as it takes to copy the server's page tables. */
static int spawn(errand *self, const char *data_folder) {
    const admin_errand *asked = &self->asked;
    const char *before_path = strcmp(asked->command, "export") == 0 ? "--output" : "--";
    const char *words[10] = {"terrane-server", asked->command, "--json", "--data", data_folder}, **more = words + 5;
    if (asked->scopes != NULL) {
        *more++ = "--scope";
        *more++ = asked->scopes;
    }
    if (asked->path != NULL) {
        *more++ = before_path;
        *more = asked->path;
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return errno;
    }
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1); /* It must not keep the game's port. */
    const int error = posix_spawn(&self->process, "/proc/self/exe", &files, NULL, (char **)words, environ);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    self->output = ends[0];
    if (error != 0) {
        close(ends[0]);
    }
    return error;
}

void errand_start(errand **slot, uv_loop_t *loop, const char *data_folder, admin_errand asked) {
    problem why;
    if (*slot != NULL) {
        problem_set(&why, "'%s' is under way; try again when it has finished", (*slot)->asked.command);
        asked.done(asked.context, json_line_failure(why.text));
        return;
    }
    errand *self = memory_copy(&(errand){.slot = slot, .asked = asked}, sizeof *self);
    const int error = spawn(self, data_folder);
    if (error != 0) {
        free(self);
        problem_set(&why, "cannot start a process for it: %s", strerror(error));
        asked.done(asked.context, json_line_failure(why.text));
        return;
    }
    setpriority(PRIO_PROCESS, (id_t)self->process, NICENESS);
    log_info("%s: started%s%s", asked.command, asked.path ? ", to " : "", asked.path ? asked.path : "");
    *slot = self;
    self->ended.data = self;
    if (uv_async_init(loop, &self->ended, on_ended) != 0 || uv_thread_create(&self->thread, read_output, self) != 0) {
        abort(); /* Only for lack of memory. */
    }
}

void errand_cancel(errand *under_way) {
    if (under_way != NULL) {
        kill(under_way->process, SIGKILL);
        finish(under_way, "the server stopped before it had finished");
    }
}
