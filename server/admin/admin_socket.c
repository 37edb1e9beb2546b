/* A connection's commands take effect one after another, and at most one starts in each turn of the loop, so that a
 * long pipeline cannot hold up a tick. A change need not wait for the one before to be durable, only applied: otherwise
 * each would take a tick of its own. */
#include "admin_socket.h"

#include <assert.h>
#include <poll.h>
#include <string.h>

#include "json_line.h"
#include "socket_file.h"

#define INPUT_CAPACITY (ADMIN_MAX_LINE_BYTES + 2) /* The longest line, with its CRLF. */

/* A reply with more rows is printed and freed by a worker, since for 10,000 each takes most of a tick. A short one is
 * not, so that `status` answers even when every worker is stuck on the disk. */
#define LONG_REPLY_ROWS 256

#define MAX_UNANSWERED 64 /* Changes under way on one connection. */

typedef struct connection connection;

/* A command, from its start until its reply is next in line. */
typedef struct {
    uv_work_t printing;
    connection *client;
    bool applied;
    json_t *audit_entry; /* Until it is answered, if it needs one. */
    json_t *reply;       /* While a worker prints it. */
    buffer line;
    bool answered;
} command_slot;

struct connection {
    uv_pipe_t pipe;
    admin_socket *listener;
    struct ucred caller;
    uint8_t input[INPUT_CAPACITY];
    size_t input_start, input_end;
    size_t queued_bytes; /* Of replies that are being written. */
    bool skipping_line;  /* The rest of one that was too long. */
    bool reading, input_ended;
    slice next_line;                    /* In `input`, waiting for its turn. Empty if there is none. */
    command_slot slots[MAX_UNANSWERED]; /* A ring. */
    size_t first_slot, unanswered;
    bool closed; /* libuv has let go of the pipe. */
};

struct admin_socket {
    uv_pipe_t pipe;
    uv_idle_t turn;    /* Active while a connection may have something to do. */
    uv_timer_t patrol; /* Active while a connection awaits an answer. */
    admin *desk;
    audit_log *audit; /* May be NULL. */
    socket_file file;
    ARRAY(connection *) connections;
    int open_handles;
};

typedef struct {
    uv_write_t request;
    buffer line;
} reply_write;

static command_slot *slot_at(connection *client, size_t index) {
    return &client->slots[(client->first_slot + index) % MAX_UNANSWERED];
}

static void free_listener_if_unused(admin_socket *listener) {
    if (listener->open_handles == 0 && listener->connections.count == 0) {
        array_free(&listener->connections);
        free(listener);
    }
}

static void free_connection_if_unused(connection *client) {
    if (!client->closed || client->unanswered > 0) {
        return;
    }
    admin_socket *listener = client->listener;
    size_t index = 0;
    while (listener->connections.items[index] != client) {
        index++;
    }
    array_swap_remove(&listener->connections, index);
    free(client);
    free_listener_if_unused(listener);
}

static void on_connection_closed(uv_handle_t *handle) {
    connection *client = handle->data;
    client->closed = true;
    free_connection_if_unused(client);
}

static bool is_open(const connection *client) {
    return !uv_is_closing((const uv_handle_t *)&client->pipe);
}

static void hang_up(connection *client) {
    if (is_open(client)) {
        for (size_t i = 0; i < client->unanswered; i++) {
            admin_abandon(client->listener->desk, slot_at(client, i));
        }
        uv_close((uv_handle_t *)&client->pipe, on_connection_closed);
    }
}

static void on_turn(uv_idle_t *turn);

static void ask_for_turn(connection *client) {
    if (is_open(client)) {
        uv_idle_start(&client->listener->turn, on_turn);
    }
}

static void on_written(uv_write_t *request, int status) {
    connection *client = request->handle->data;
    reply_write *written = (reply_write *)request;
    client->queued_bytes -= written->line.size;
    buffer_free(&written->line);
    free(written);
    if (status < 0) {
        hang_up(client);
    }
    ask_for_turn(client);
}

static void print_reply(const json_t *reply, buffer *line) {
    json_line_append(line, reply);
    buffer_append(line, "\n", 1);
}

/* Takes the line's bytes. */
static void send_line(connection *client, buffer line) {
    reply_write *pending = memory_copy(&(reply_write){.line = line}, sizeof *pending);
    const uv_buf_t bytes = {.base = (char *)line.data, .len = line.size};
    if (is_open(client) && uv_write(&pending->request, (uv_stream_t *)&client->pipe, &bytes, 1, on_written) == 0) {
        client->queued_bytes += line.size;
        return;
    }
    buffer_free(&pending->line);
    free(pending);
    hang_up(client);
}

static void end_command(command_slot *ended) {
    connection *client = ended->client;
    ended->answered = true;
    while (client->unanswered > 0 && slot_at(client, 0)->answered) {
        send_line(client, slot_at(client, 0)->line);
        client->first_slot = (client->first_slot + 1) % MAX_UNANSWERED;
        client->unanswered--;
    }
    ask_for_turn(client);
    free_connection_if_unused(client);
}

static void print_on_worker(uv_work_t *printing) {
    command_slot *slot = (command_slot *)printing;
    print_reply(slot->reply, &slot->line);
}

static void release_on_worker(uv_work_t *releasing) {
    json_decref(releasing->data);
}

static void on_released(uv_work_t *releasing, int status) {
    (void)status;
    free(releasing);
}

/* Only now is the loop sure to have let go of the reply. Its line need not wait for it to be freed. */
static void on_printed(uv_work_t *printing, int status) {
    (void)status;
    command_slot *slot = (command_slot *)printing;
    uv_work_t *releasing = memory_copy(&(uv_work_t){.data = slot->reply}, sizeof *releasing);
    uv_queue_work(printing->loop, releasing, release_on_worker, on_released);
    end_command(slot);
}

static bool is_long(const json_t *reply) {
    const char *key;
    json_t *field;
    json_object_foreach((json_t *)reply, key, field) {
        if (json_array_size(field) > LONG_REPLY_ROWS) {
            return true;
        }
    }
    return false;
}

static void on_audited(void *context) {
    end_command(context);
}

static void on_answer(void *context, const json_t *reply) {
    command_slot *slot = context;
    if (slot->audit_entry) {
        print_reply(reply, &slot->line);
        audit_append(slot->client->listener->audit, slot->audit_entry, reply, (audit_waiter){slot, on_audited});
        return;
    }
    if (is_long(reply)) {
        slot->reply = json_incref((json_t *)reply);
        uv_queue_work(slot->client->pipe.loop, &slot->printing, print_on_worker, on_printed);
        return;
    }
    print_reply(reply, &slot->line);
    end_command(slot);
}

static void on_applied(void *context) {
    command_slot *slot = context;
    slot->applied = true;
    ask_for_turn(slot->client);
}

static void offer_input_space(uv_handle_t *handle, size_t suggested_size, uv_buf_t *space) {
    (void)suggested_size;
    connection *client = handle->data;
    client->input_end -= client->input_start;
    memmove(client->input, client->input + client->input_start, client->input_end);
    client->input_start = 0;
    *space = (uv_buf_t){.base = (char *)client->input + client->input_end, .len = INPUT_CAPACITY - client->input_end};
}

/* Reads once, and again only when no whole line is left: what a client sends ahead stays in the kernel. */
static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *space) {
    (void)space;
    connection *client = stream->data;
    if (size < 0 && size != UV_EOF) {
        hang_up(client);
        return;
    }
    client->input_ended = size == UV_EOF;
    client->input_end += size > 0 ? (size_t)size : 0;
    client->reading = false;
    uv_read_stop(stream);
    ask_for_turn(client);
}

/* Takes a whole line, or the start of one that is too long, or what is left when the input ends. */
static bool take_line(connection *client, slice *line_out) {
    slice line = {client->input + client->input_start, client->input_end - client->input_start};
    const uint8_t *newline = memchr(line.data, '\n', line.size);
    if (!newline && line.size < INPUT_CAPACITY && !(client->input_ended && line.size > 0)) {
        return false;
    }
    line.size = newline ? (size_t)(newline - line.data) : line.size;
    client->input_start += line.size + (newline != NULL);
    line.size -= line.size > 0 && line.data[line.size - 1] == '\r';
    *line_out = client->skipping_line ? (slice){0} : line;
    client->skipping_line = !newline;
    return true;
}

static bool is_blank(slice line) {
    for (size_t i = 0; i < line.size; i++) {
        if (line.data[i] != ' ' && line.data[i] != '\t') {
            return false;
        }
    }
    return line.size <= ADMIN_MAX_LINE_BYTES;
}

/* Reading cannot tell a client that has gone from one that has only finished sending. Without this, a search that was
 * interrupted with Ctrl-C would run to its end. */
static bool has_gone(const connection *client) {
    struct pollfd state = {0};
    return uv_fileno((const uv_handle_t *)&client->pipe, &state.fd) == 0 && poll(&state, 1, 0) > 0;
}

static void on_patrol(uv_timer_t *patrol) {
    const admin_socket *listener = patrol->data;
    bool any_waiting = false;
    for (size_t i = 0; i < listener->connections.count; i++) {
        connection *client = listener->connections.items[i];
        if (client->unanswered > 0 && has_gone(client)) {
            hang_up(client);
        }
        any_waiting |= client->unanswered > 0;
    }
    if (!any_waiting) {
        uv_timer_stop(patrol);
    }
}

static void start_next_line(connection *client) {
    uv_timer_t *patrol = &client->listener->patrol;
    if (!uv_is_active((uv_handle_t *)patrol)) {
        uv_timer_start(patrol, on_patrol, ADMIN_PATROL_MS, ADMIN_PATROL_MS);
    }
    ask_for_turn(client); /* So that the loop does not sleep before the world is polled. */
    command_slot *slot = slot_at(client, client->unanswered++);
    *slot = (command_slot){.client = client};
    const slice line = client->next_line;
    client->next_line = (slice){0};
    if (client->listener->audit && admin_is_audited(line)) {
        slot->audit_entry = audit_entry(client->caller, line);
    }
    admin_start(client->listener->desk, line,
                (admin_listener){.context = slot, .answer = on_answer, .applied = on_applied});
}

static bool may_start_next_line(connection *client) {
    return client->unanswered == 0 ||
           (client->unanswered < MAX_UNANSWERED && slot_at(client, client->unanswered - 1)->applied &&
            admin_is_change(client->next_line));
}

static void serve(connection *client) {
    if (!is_open(client) || client->reading || client->queued_bytes > ADMIN_MAX_QUEUED_BYTES) {
        return;
    }
    for (slice line; client->next_line.size == 0 && take_line(client, &line);) {
        client->next_line = is_blank(line) ? (slice){0} : line;
    }
    if (client->next_line.size > 0) {
        if (may_start_next_line(client)) {
            start_next_line(client);
        }
        return;
    }
    if (!client->input_ended) {
        client->reading = uv_read_start((uv_stream_t *)&client->pipe, offer_input_space, on_read) == 0;
    }
    if (!client->reading && client->unanswered == 0 && client->queued_bytes == 0) {
        hang_up(client);
    }
}

static void on_turn(uv_idle_t *turn) {
    admin_socket *listener = turn->data;
    uv_idle_stop(turn);
    for (size_t i = 0; i < listener->connections.count; i++) {
        serve(listener->connections.items[i]);
    }
}

static void turn_away(connection *client) {
    problem why;
    problem_set(&why, "the admin socket already has %d connections", ADMIN_MAX_CONNECTIONS);
    json_t *reply = json_line_failure(why.text);
    buffer line = {0};
    print_reply(reply, &line);
    send_line(client, line);
    json_decref(reply);
    client->input_ended = true;
}

static bool identify_caller(connection *client) {
    int fd;
    socklen_t size = sizeof client->caller;
    return uv_fileno((const uv_handle_t *)&client->pipe, &fd) == 0 &&
           getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &client->caller, &size) == 0;
}

static void on_connection(uv_stream_t *server, int status) {
    admin_socket *listener = server->data;
    if (status < 0) {
        return;
    }
    connection *client = memory_zeroed(1, sizeof *client);
    client->listener = listener;
    uv_pipe_init(server->loop, &client->pipe, 0);
    client->pipe.data = client;
    array_push(&listener->connections, client);
    if (uv_accept(server, (uv_stream_t *)&client->pipe) != 0 || !identify_caller(client)) {
        hang_up(client);
    } else if (listener->connections.count > ADMIN_MAX_CONNECTIONS) {
        turn_away(client);
    }
    ask_for_turn(client);
}

admin_socket *admin_socket_open(uv_loop_t *loop, const char *path, admin *desk, problem *why) {
    socket_file file;
    const int fd = socket_file_listen(path, &file, why);
    if (fd < 0) {
        return NULL;
    }
    admin_socket *listener = memory_zeroed(1, sizeof *listener);
    *listener = (admin_socket){.desk = desk, .file = file, .open_handles = 3};
    uv_idle_init(loop, &listener->turn);
    uv_timer_init(loop, &listener->patrol);
    uv_pipe_init(loop, &listener->pipe, 0);
    listener->turn.data = listener->patrol.data = listener->pipe.data = listener;
    const bool adopted = uv_pipe_open(&listener->pipe, fd) == 0 &&
                         uv_listen((uv_stream_t *)&listener->pipe, SOMAXCONN, on_connection) == 0;
    assert(adopted); /* The descriptor is new, and listens already. */
    return listener;
}

void admin_socket_audit(admin_socket *listener, audit_log *audit) {
    listener->audit = audit;
}

static void on_listener_handle_closed(uv_handle_t *handle) {
    admin_socket *listener = handle->data;
    listener->open_handles--;
    free_listener_if_unused(listener);
}

void admin_socket_close(admin_socket *listener) {
    socket_file_remove(&listener->file);
    for (size_t i = 0; i < listener->connections.count; i++) {
        hang_up(listener->connections.items[i]);
    }
    uv_close((uv_handle_t *)&listener->turn, on_listener_handle_closed);
    uv_close((uv_handle_t *)&listener->patrol, on_listener_handle_closed);
    uv_close((uv_handle_t *)&listener->pipe, on_listener_handle_closed);
}
