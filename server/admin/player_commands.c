/* `announce` and `inventory`. */
#include <string.h>

#include "describe.h"
#include "json_line.h"
#include "request.h"
#include "resolve.h"

#define MAX_ANNOUNCEMENT_BYTES 1000
#define INVENTORY_PROP "inventory"

void admin_announce(admin_request *request, txn *tx) {
    buffer text = {0};
    for (size_t i = 0; i < request->line.arguments.count; i++) {
        buffer_append(&text, " ", i > 0);
        buffer_append(&text, request->arguments[i].word, strlen(request->arguments[i].word));
    }
    if (text.size > MAX_ANNOUNCEMENT_BYTES) {
        txn_refuse(tx, "TEXT has %zu bytes, and may have at most %d", text.size, MAX_ANNOUNCEMENT_BYTES);
    }
    buffer_append(&text, "", 1);
    terrane_value data[] = {terrane_text("text"), terrane_text((const char *)text.data)};
    if (txn_emit(tx, &(world_event){.to = EVENT_TO_ALL, .name = "announce", .data = terrane_map(data, 1)})) {
        admin_reply(request, "players", json_integer((json_int_t)world_get_stats(request->w).players));
    }
    buffer_free(&text);
}

static void add_carried(txn *tx, const object *carrier, json_t *rows) {
    object_list children = {0};
    txn_children(tx, carrier, &children);
    for (size_t i = 0; i < children.count; i++) {
        pose at;
        if (txn_pose(tx, children.items[i], &at)) {
            json_array_append_new(rows, describe_object(tx, children.items[i], at));
            add_carried(tx, children.items[i], rows);
        }
    }
    array_free(&children);
}

/* What items are is the game's affair, so this shows one prop by convention, and the rest beside it. */
void admin_inventory(admin_request *request, txn *tx) {
    const object *who = resolve_player(tx, request->arguments[0].word);
    if (!who) {
        return;
    }
    json_t *props = describe_props(tx, who), *items = json_object_get(props, INVENTORY_PROP), *carried = json_array();
    add_carried(tx, who, carried);
    admin_reply(request, "account", json_line_text(object_name(who)));
    admin_reply(request, "online", json_boolean(object_is_online(who)));
    admin_reply(request, INVENTORY_PROP, items ? json_incref(items) : json_null());
    json_object_del(props, INVENTORY_PROP);
    admin_reply(request, "props", props);
    admin_reply(request, "carried", carried);
}
