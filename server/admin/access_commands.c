/* The commands that put players out, and keep them out. */
#include <string.h>

#include "access.h"
#include "account_name.h"
#include "json_line.h"
#include "log.h"
#include "request.h"

#define MAX_LISTED_BANS 10000

static const char *account_of(const admin_request *request) {
    return request->arguments[0].word;
}

static void finish(void *context, const char *refusal) {
    admin_finish(context, refusal);
}

static void refuse_account(admin_request *request, const char *before, const char *after) {
    problem why;
    problem_set(&why, "%s '%s' %s", before, words_excerpt(account_of(request)).text, after);
    admin_finish(request, why.text);
}

/* Answers the request if it may not. */
static bool may_change(admin_request *request, const access_entry *entry) {
    const char *failure = world_disk_failure(request->w);
    if (entry && !failure) {
        return true;
    }
    problem why;
    problem_set(&why, "nothing was changed: %s", failure ? failure : "the account's record cannot be read");
    admin_finish(request, why.text);
    return false;
}

static void confirm(admin_request *request, const char *deed) {
    log_info("%s was %s", account_of(request), deed);
    admin_reply(request, "account", json_line_text(account_of(request)));
    access_confirm(request->w, finish, request);
}

/* A client that has just lost its connection is not online, but would come back by its ticket. */
static void kick(void *context, access_entry *entry) {
    admin_request *request = context;
    if (!may_change(request, entry)) {
        return;
    }
    const bool had_record = access_get(entry)->resumable || access_get(entry)->damaged;
    const bool was_online = access_expel(entry, PLAYER_KICKED, "an operator ended this login");
    if (!was_online && !had_record) {
        refuse_account(request, "no player with the account", "is online");
        return;
    }
    admin_reply(request, "was_online", json_boolean(was_online));
    confirm(request, "kicked");
}

static void ban(void *context, access_entry *entry) {
    admin_request *request = context;
    if (may_change(request, entry)) {
        access_set_banned(entry, true);
        admin_reply(request, "was_online", json_boolean(access_expel(entry, PLAYER_BANNED, "this account is banned")));
        confirm(request, "banned");
    }
}

static void unban(void *context, access_entry *entry) {
    admin_request *request = context;
    if (!may_change(request, entry)) {
        return;
    }
    if (!access_get(entry)->banned) {
        refuse_account(request, "the account", "is not banned");
        return;
    }
    access_set_banned(entry, false);
    confirm(request, "unbanned");
}

static void visit_account(admin_request *request, access_visitor *visit) {
    const char *fault = account_name_fault(account_of(request));
    if (fault != NULL) {
        admin_finish(request, fault);
    } else {
        access_visit(request->w, account_of(request), visit, request);
    }
}

void admin_kick(admin_request *request) {
    visit_account(request, kick);
}

void admin_ban(admin_request *request) {
    visit_account(request, ban);
}

void admin_unban(admin_request *request) {
    visit_account(request, unban);
}

typedef struct {
    disk_read read;
    admin_request *request;
    char from[ACCOUNT_MAX_BYTES + 1];
    ARRAY(char *) names; /* One more than is listed, if there are more. */
    bool was_read;
} ban_listing;

static bool note_ban(void *context, const disk_record *record) {
    ban_listing *listing = context;
    char *name = memory_zeroed(record->key.size + 1, 1);
    memcpy(name, record->key.data, record->key.size);
    array_push(&listing->names, name);
    return listing->names.count <= MAX_LISTED_BANS;
}

static void read_bans(disk_read *read, const disk_view *view) {
    ban_listing *listing = (ban_listing *)read;
    const slice from = {(const uint8_t *)listing->from, strlen(listing->from)};
    listing->was_read = view->scan(view->context, DISK_BANS, from, note_ban, listing);
}

static void list_bans(disk_read *read) {
    ban_listing *listing = (ban_listing *)read;
    json_t *rows = json_array();
    admin_reply(listing->request, "bans", rows);
    for (size_t i = 0; i < listing->names.count; i++) {
        json_t *name = json_line_text(listing->names.items[i]);
        if (i < MAX_LISTED_BANS) {
            json_array_append_new(rows, json_pack("{so}", "account", name));
        } else {
            admin_reply(listing->request, "next", name);
        }
        free(listing->names.items[i]);
    }
    admin_finish(listing->request, listing->was_read ? NULL : "the bans cannot be read");
    array_free(&listing->names);
    free(listing);
}

static void start_listing(void *context, const char *refusal) {
    admin_request *request = context;
    if (refusal) {
        admin_finish(request, refusal);
        return;
    }
    ban_listing *listing = memory_zeroed(1, sizeof *listing);
    *listing = (ban_listing){.read = {.run = read_bans, .done = list_bans}, .request = request};
    if (request->line.arguments.count > 0) {
        memcpy(listing->from, account_of(request), strnlen(account_of(request), ACCOUNT_MAX_BYTES));
    }
    request->storage.read(request->storage.context, &listing->read);
}

/* After an empty job, so that the disk holds every earlier ban. */
void admin_bans(admin_request *request) {
    world_submit(request->w, (world_job){.context = request, .done = start_listing});
}
