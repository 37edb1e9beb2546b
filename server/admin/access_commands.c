/* The commands that put players out, and keep them out. */
#include <string.h>

#include "access.h"
#include "account_name.h"
#include "json_line.h"
#include "log.h"
#include "request.h"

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
    admin_read scan;
    ARRAY(char *) names; /* One more than is listed, if there are more. */
} ban_listing;

static bool note_ban(void *context, const disk_record *record) {
    ban_listing *listing = context;
    char *name = memory_zeroed(record->key.size + 1, 1);
    memcpy(name, record->key.data, record->key.size);
    array_push(&listing->names, name);
    return listing->names.count <= ADMIN_PAGE_ROWS;
}

static bool read_bans(admin_read *scan, const disk_view *view) {
    const char *from = admin_page_start(scan->request);
    return view->scan(view->context, DISK_BANS, (slice){(const uint8_t *)from, strnlen(from, ACCOUNT_MAX_BYTES)},
                      note_ban, scan);
}

static void list_bans(admin_read *scan, const char *refusal) {
    ban_listing *listing = (ban_listing *)scan;
    json_t *rows = json_array();
    admin_reply(scan->request, "bans", rows);
    for (size_t i = 0; i < listing->names.count; i++) {
        if (i < ADMIN_PAGE_ROWS) {
            json_array_append_new(rows, json_pack("{so}", "account", json_line_text(listing->names.items[i])));
        } else {
            admin_reply_next(scan->request, listing->names.items[i]);
        }
        free(listing->names.items[i]);
    }
    admin_finish(scan->request, refusal);
    array_free(&listing->names);
    free(listing);
}

void admin_bans(admin_request *request) {
    ban_listing *listing = memory_zeroed(1, sizeof *listing);
    listing->scan = (admin_read){.request = request, .run = read_bans, .done = list_bans};
    admin_read_stored(&listing->scan);
}
