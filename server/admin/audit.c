#include "audit.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "json_line.h"
#include "log.h"

void audit_start(audit_log *audit, uv_loop_t *loop, const char *data_folder) {
    *audit = (audit_log){.loop = loop};
    snprintf(audit->path, sizeof audit->path, "%s/" AUDIT_FILE_NAME, data_folder);
}

json_t *audit_entry(struct ucred caller, slice command) {
    char *text = memory_zeroed(command.size + 1, 1);
    memcpy(text, command.data, command.size);
    json_t *entry = json_pack("{ss sI si so}", "time", log_now().text, "uid", (json_int_t)caller.uid, "pid", caller.pid,
                              "command", json_line_text(text));
    free(text);
    return entry;
}

/* The file is opened each time, so that it can be moved away while the server runs. Returns 0, or the error. */
static int append_lines(const char *path, slice lines, off_t *size_out) {
    const int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0) {
        return errno;
    }
    const off_t before = lseek(fd, 0, SEEK_END);
    const ssize_t written = write(fd, lines.data, lines.size);
    int error = written < 0 ? errno : 0;
    if (written >= 0 && (size_t)written < lines.size) { /* Half a line would spoil the next. */
        error = ftruncate(fd, before) == 0 ? ENOSPC : errno;
    }
    *size_out = before + written;
    close(fd);
    return error;
}

static void log_instead(const audit_log *audit, int error) {
    const char *line = (const char *)audit->writing.lines.data, *end = line + audit->writing.lines.size;
    for (const char *newline; (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1) {
        log_error("%s cannot be written (%s), and lacks: %.*s", audit->path, strerror(error), (int)(newline - line),
                  line);
    }
}

static void write_batch(uv_work_t *work) {
    const audit_log *audit = (audit_log *)work;
    off_t size = 0;
    const int error = append_lines(audit->path, buffer_slice(&audit->writing.lines), &size);
    if (error != 0) {
        log_instead(audit, error);
    } else if (size >= AUDIT_MAX_BYTES) {
        char older[sizeof audit->path + sizeof ".1"];
        snprintf(older, sizeof older, "%s.1", audit->path);
        rename(audit->path, older);
    }
}

static void on_batch_written(uv_work_t *work, int status);

static void start_batch(audit_log *audit) {
    if (audit->writing.waiters.count == 0 && audit->waiting.waiters.count > 0) {
        audit->writing = audit->waiting;
        audit->waiting = (audit_batch){0};
        uv_queue_work(audit->loop, &audit->work, write_batch, on_batch_written);
    }
}

static void on_batch_written(uv_work_t *work, int status) {
    (void)status;
    audit_log *audit = (audit_log *)work;
    for (size_t i = 0; i < audit->writing.waiters.count; i++) {
        audit->writing.waiters.items[i].written(audit->writing.waiters.items[i].context);
    }
    buffer_free(&audit->writing.lines);
    array_free(&audit->writing.waiters);
    start_batch(audit);
}

void audit_append(audit_log *audit, json_t *entry, const json_t *reply, audit_waiter waiter) {
    json_object_set(entry, "ok", json_object_get(reply, "ok"));
    json_object_set(entry, "error", json_object_get(reply, "error"));
    json_object_set(entry, "id", json_object_get(json_object_get(reply, "object"), "id"));
    json_line_append(&audit->waiting.lines, entry);
    buffer_append(&audit->waiting.lines, "\n", 1);
    json_decref(entry);
    array_push(&audit->waiting.waiters, waiter);
    start_batch(audit);
}
