/* The lines about who may play: bans, and each account's used tokens. */
#include <openssl/crypto.h>
#include <stdio.h>
#include <string.h>

#include "account_name.h"
#include "lines.h"

static json_t *write_account(const disk_record *record) {
    return json_pack("{ss%}", "account", (const char *)record->key.data, record->key.size);
}

static bool claim_account(importer *in, disk_table table, const json_t *name, slice *key_out, problem *why) {
    const char *fault = json_is_string(name) ? account_name_fault(json_string_value(name)) : "'account' must be text";
    *key_out = (slice){(const uint8_t *)json_string_value(name), json_string_length(name)};
    return (fault == NULL || problem_set(why, "%s", fault)) && importer_claim(in, table, *key_out, why);
}

/* Bans */

/* The key says it all, and the server upholds a ban whose checksum is wrong. So does an export. */
json_t *ban_line_write(survey *walk, disk_table table, const disk_record *record) {
    (void)table;
    return survey_read_ban(walk, record) ? write_account(record) : NULL;
}

bool ban_line_read(importer *in, json_t *line, problem *why) {
    json_t *name;
    slice key;
    if (!json_to_fields(line, why, "{so !}", "account", &name) || !claim_account(in, DISK_BANS, name, &key, why)) {
        return false;
    }
    access_put_ban(&in->book.batch, key);
    return true;
}

/* Logins */

static json_t *write_token_id(const uint8_t *id) {
    char digits[2 * TOKEN_ID_BYTES + 1];
    for (size_t i = 0; i < TOKEN_ID_BYTES; i++) {
        snprintf(digits + 2 * i, 3, "%02x", id[i]);
    }
    return json_string(digits);
}

static bool read_token_id(const json_t *item, const char *name, uint8_t *id_out, problem *why) {
    return (json_string_length(item) == 2 * (size_t)TOKEN_ID_BYTES &&
            OPENSSL_hexstr2buf_ex(id_out, TOKEN_ID_BYTES, NULL, json_string_value(item), '\0')) ||
           problem_set(why, "'%s' must be %d hex digits", name, 2 * TOKEN_ID_BYTES);
}

json_t *logins_line_write(survey *walk, disk_table table, const disk_record *record) {
    (void)table;
    access_record logins;
    if (!survey_read_logins(walk, record, &logins)) {
        return NULL;
    }
    json_t *line = write_account(record), *rows = json_array();
    for (size_t i = 0; i < logins.spent_count; i++) {
        json_array_append_new(rows, json_pack("{so so}", "id", write_token_id(logins.spent[i].id), "expires_ms",
                                              json_of_integer(logins.spent[i].expires_ms)));
    }
    json_object_update_new(line,
                           json_pack("{so* so so}", "resumable", logins.resumable ? write_token_id(logins.login) : NULL,
                                     "used_until_ms", json_of_integer(logins.spent_until_ms), "used", rows));
    return line;
}

static bool read_used(const json_t *rows, access_record *logins, problem *why) {
    if (!json_is_array(rows) || json_array_size(rows) > ACCESS_MAX_SPENT) {
        return problem_set(why, "'used' must be a list of up to %d", ACCESS_MAX_SPENT);
    }
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *id, *expires;
        spent_token *one = &logins->spent[logins->spent_count++];
        if (!json_to_fields(json_array_get(rows, i), why, "{so so !}", "id", &id, "expires_ms", &expires) ||
            !read_token_id(id, "id", one->id, why) ||
            !json_to_integer(expires, "expires_ms", 0, INT64_MAX, &one->expires_ms, why)) {
            return false;
        }
    }
    return true;
}

bool logins_line_read(importer *in, json_t *line, problem *why) {
    json_t *name, *resumable = NULL, *until, *rows;
    access_record logins = {0};
    slice key;
    if (!json_to_fields(line, why, "{so s?o so so !}", "account", &name, "resumable", &resumable, "used_until_ms",
                        &until, "used", &rows) ||
        !claim_account(in, DISK_LOGINS, name, &key, why) ||
        (resumable != NULL && !read_token_id(resumable, "resumable", logins.login, why)) ||
        !json_to_integer(until, "used_until_ms", 0, INT64_MAX, &logins.spent_until_ms, why) ||
        !read_used(rows, &logins, why)) {
        return false;
    }
    logins.resumable = resumable != NULL;
    access_put_logins(&in->book.batch, key, &logins, &in->scratch);
    return true;
}
