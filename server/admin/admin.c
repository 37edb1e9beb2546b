/* The life of a request: parsed, checked against the world's bounds, handed to its handler, and answered. */
#include <assert.h>

#include "json_line.h"
#include "request.h"

struct admin {
    world *w;
    disk storage;
    admin_host host;
    ARRAY(admin_request *) under_way;
};

admin *admin_create(world *w, disk storage, admin_host host) {
    admin *desk = memory_zeroed(1, sizeof *desk);
    *desk = (admin){.w = w, .storage = storage, .host = host};
    return desk;
}

void admin_destroy(admin *desk) {
    if (desk) {
        assert(desk->under_way.count == 0);
        array_free(&desk->under_way);
        free(desk);
    }
}

void admin_reply(admin_request *request, const char *key, json_t *value) {
    json_object_set_new(request->reply, key, value);
}

void admin_finish_with(admin_request *request, json_t *reply) {
    admin *desk = request->desk;
    size_t index = 0;
    while (desk->under_way.items[index] != request) {
        index++;
    }
    array_swap_remove(&desk->under_way, index);
    request->listener.answer(request->listener.context, reply);
    json_decref(reply);
    json_decref(request->reply);
    command_line_free(&request->line);
    free(request);
}

void admin_finish(admin_request *request, const char *refusal) {
    admin_finish_with(request, refusal ? json_line_failure(refusal) : json_incref(request->reply));
}

terrane_position admin_point(const admin_argument *x, const admin_argument *z) {
    terrane_position point;
    const terrane_status status = terrane_position_from_metres((double[3]){x->number, 0, z->number}, &point);
    assert(status == TERRANE_OK);
    return point;
}

terrane_column admin_column(const admin_request *request) {
    return (terrane_column){(int32_t)request->arguments[0].number, (int32_t)request->arguments[1].number};
}

static bool check_bounds(const admin_argument *argument, terrane_bounds bounds, problem *why) {
    const admin_parameter_type type = argument->parameter->type;
    const bool along_x = type == ADMIN_X || type == ADMIN_CELL_X, along_z = type == ADMIN_Z || type == ADMIN_CELL_Z;
    if (!along_x && !along_z) {
        return true;
    }
    const int64_t min_units = along_x ? bounds.min_x : bounds.min_z, max_units = along_x ? bounds.max_x : bounds.max_z;
    const bool in_cells = type == ADMIN_CELL_X || type == ADMIN_CELL_Z;
    const double min =
        in_cells ? (double)terrane_floor_div(min_units, TERRANE_CELL_UNITS) : (double)min_units / TERRANE_UNITS_PER_M;
    const double max =
        in_cells ? (double)terrane_floor_div(max_units, TERRANE_CELL_UNITS) : (double)max_units / TERRANE_UNITS_PER_M;
    return (argument->number >= min && argument->number <= max) ||
           problem_set(why, "%s is %s, outside this world's bounds of %.15g to %.15g %s", argument->parameter->name,
                       words_excerpt(argument->word).text, min, max, in_cells ? "cells" : "m");
}

static bool check_coordinates(const admin_request *request, problem *why) {
    const terrane_bounds bounds = content_get_settings(world_content(request->w))->bounds;
    for (size_t i = 0; i < request->line.arguments.count; i++) {
        if (!check_bounds(&request->line.arguments.items[i], bounds, why)) {
            return false;
        }
    }
    return true;
}

static void start_reply(admin_request *request) {
    json_decref(request->reply);
    request->reply = json_pack("{sb}", "ok", true);
}

static void attempt(void *context, txn *tx) {
    admin_request *request = context;
    start_reply(request);
    txn_set_cause(tx, request->line.command->name);
    request->line.command->transact(request, tx);
    if (request->line.command->changes && txn_is_running(tx) && request->listener.applied) {
        request->listener.applied(request->listener.context);
    }
}

static void on_durable(void *context, const char *refusal) {
    admin_finish(context, refusal);
}

void admin_dispatch(admin_request *request) {
    if (request->line.command->transact) {
        world_submit(request->w, (world_job){.context = request, .run = attempt, .done = on_durable});
    } else {
        start_reply(request);
        request->line.command->run(request);
    }
}

void admin_start(admin *desk, slice line, admin_listener listener) {
    admin_request *request = memory_zeroed(1, sizeof *request);
    *request =
        (admin_request){.desk = desk, .w = desk->w, .storage = desk->storage, .host = desk->host, .listener = listener};
    array_push(&desk->under_way, request);
    problem why;
    if (!command_line_parse(line, &request->line, &why) || (desk->w && !check_coordinates(request, &why))) {
        admin_finish(request, why.text);
        return;
    }
    request->arguments = request->line.arguments.items;
    const admin_relay relay = desk->host.relay;
    if (!relay.take || listener.is_relayed || !relay.take(relay.context, request, line)) {
        admin_dispatch(request);
    }
}

void admin_run(admin *desk, slice line, admin_answer *answer, void *context) {
    admin_start(desk, line, (admin_listener){.context = context, .answer = answer});
}

static const admin_command *command_of(slice line) {
    command_line parsed;
    problem why;
    const admin_command *command = command_line_parse(line, &parsed, &why) ? parsed.command : NULL;
    command_line_free(&parsed);
    return command;
}

bool admin_is_change(slice line) {
    const admin_command *command = command_of(line);
    return command && command->changes;
}

bool admin_is_audited(slice line) {
    const admin_command *command = command_of(line);
    return command && (command->changes || command->audited);
}

void admin_abandon(admin *desk, const void *context) {
    for (size_t i = 0; i < desk->under_way.count; i++) {
        desk->under_way.items[i]->abandoned |= desk->under_way.items[i]->listener.context == context;
    }
}
