#include "scope.h"

#include <string.h>

#include "support/memory.h"

static const char *const scope_names[] = {"world", "accounts", "bans", "values"};

bool scope_parse(const char *names, scope_set *scopes_out, problem *why) {
    *scopes_out = names == NULL ? SCOPE_ALL : 0;
    for (const char *name = names; name != NULL; name = strchr(name, ',') != NULL ? strchr(name, ',') + 1 : NULL) {
        name += strspn(name, " ");
        const size_t size = strcspn(name, ",");
        size_t index = 0;
        while (index < COUNT_OF(scope_names) &&
               (strlen(scope_names[index]) != size || strncmp(scope_names[index], name, size) != 0)) {
            index++;
        }
        if (index == COUNT_OF(scope_names)) {
            return problem_set(why, "expected some of world,accounts,bans,values, with commas between");
        }
        *scopes_out |= 1U << index;
    }
    return true;
}

bool scope_filter_line(scope_set scopes, scope_set of_table, json_t *line) {
    if (of_table != (SCOPE_WORLD | SCOPE_ACCOUNTS)) {
        return (scopes & of_table) != 0;
    }
    const bool is_player = json_object_get(line, "account") != NULL;
    if (!is_player && json_object_get(line, "holder") == NULL) {
        return (scopes & SCOPE_WORLD) != 0;
    }
    if ((scopes & of_table) != SCOPE_ACCOUNTS) {
        return (scopes & SCOPE_ACCOUNTS) != 0;
    }
    json_object_del(line, is_player ? "built" : "builder");
    if (is_player) {
        json_object_del(line, "parent");
        json_object_set_new(line, "unplaced", json_true());
    }
    return json_object_get(line, "home") == NULL; /* A piece of the old map. */
}
