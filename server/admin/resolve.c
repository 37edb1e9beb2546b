#include "resolve.h"

#include <string.h>

#include "describe.h"
#include "value_json.h"
#include "words.h"

static bool read_id(const char *word, terrane_id *id_out) {
    int64_t integer;
    const bool ok = words_read_integer(word, &integer) && integer > 0;
    *id_out = (terrane_id)integer;
    return ok;
}

const object *resolve_object_destroyed_too(txn *tx, const char *word) {
    terrane_id id;
    const object *thing = read_id(word, &id) ? txn_find_destroyed_too(tx, id) : NULL;
    thing = thing ? thing : txn_find_destroyed_too(tx, id_placed(word));
    thing = thing ? thing : txn_find_destroyed_too(tx, id_player(word));
    if (!thing) {
        txn_refuse(tx, "no object has the id, name or account '%s'", words_excerpt(word).text);
    }
    return txn_is_running(tx) ? thing : NULL;
}

const object *resolve_object(txn *tx, const char *word) {
    const object *thing = resolve_object_destroyed_too(tx, word);
    if (thing && object_is_destroyed(thing)) {
        txn_refuse(tx, "%s %s was destroyed%s", object_kind(thing)->name, words_excerpt(word).text,
                   id_source_of(object_id(thing)) == ID_BUILT ? "" : "; 'reset' brings it back");
        return NULL;
    }
    return thing;
}

const object *resolve_player(txn *tx, const char *account) {
    const object *thing = txn_find(tx, id_player(account));
    if (!thing) {
        txn_refuse(tx, "no player has the account '%s'", words_excerpt(account).text);
    }
    return thing;
}

static bool refuse_value(txn *tx, const prop *declared, const char *expected, const char *text) {
    return txn_refuse(tx, "prop '%s' takes %s, not '%s'", declared->name, expected, words_excerpt(text).text);
}

static bool set_from_json(txn *tx, const object *thing, const prop *declared, const char *text) {
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    if (!json) {
        return refuse_value(tx, declared,
                            declared->type == PROP_LIST ? "a JSON list such as [1,\"two\"]"
                                                        : "a JSON object such as {\"wood\":2}",
                            text);
    }
    terrane_value value;
    const bool ok =
        value_from_json(json, TERRANE_MAX_VALUE_DEPTH, &value)
            ? txn_set(tx, thing, declared, value)
            : txn_refuse(tx, "prop '%s' is nested more than %d deep", declared->name, TERRANE_MAX_VALUE_DEPTH);
    terrane_value_free(&value);
    json_decref(json);
    return ok;
}

/* A number is taken as it is, since a prop may go on naming an object that is gone. */
static bool set_id(txn *tx, const object *thing, const prop *declared, const char *text) {
    if (!*text || strcmp(text, "null") == 0) {
        return txn_set(tx, thing, declared, terrane_nil());
    }
    terrane_id id;
    if (!read_id(text, &id)) {
        const object *named = resolve_object(tx, text);
        if (!named) {
            return false;
        }
        id = object_id(named);
    }
    return txn_set(tx, thing, declared, terrane_integer((int64_t)id));
}

static bool set_from_text(txn *tx, const object *thing, const prop *declared, const char *text) {
    int64_t integer;
    double number;
    switch (declared->type) {
    case PROP_FLAG:
        return strcmp(text, "true") == 0 || strcmp(text, "false") == 0
                   ? txn_set(tx, thing, declared, terrane_flag(*text == 't'))
                   : refuse_value(tx, declared, "true or false", text);
    case PROP_INTEGER:
        if (words_read_integer(text, &integer)) {
            return txn_set(tx, thing, declared, terrane_integer(integer));
        }
        return words_read_number(text, &number) ? txn_set(tx, thing, declared, terrane_number(number))
                                                : refuse_value(tx, declared, "a whole number", text);
    case PROP_NUMBER:
        return words_read_number(text, &number) ? txn_set(tx, thing, declared, terrane_number(number))
                                                : refuse_value(tx, declared, "a number", text);
    case PROP_TEXT:
        return txn_set(tx, thing, declared, terrane_text(text));
    case PROP_ID:
        return set_id(tx, thing, declared, text);
    default:
        return set_from_json(tx, thing, declared, text);
    }
}

bool resolve_json(const char *text, terrane_value *copy_out, problem *why) {
    json_t *json = json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL);
    *copy_out = terrane_nil();
    const bool ok = json && value_from_json_literally(json, TERRANE_MAX_VALUE_DEPTH, copy_out);
    json_decref(json);
    return ok || problem_set(why, "expected JSON that is nested at most %d deep", TERRANE_MAX_VALUE_DEPTH);
}

bool resolve_assignment(txn *tx, const object *thing, const char *word) {
    char *name = memory_copy_text(word);
    const size_t name_size = strcspn(word, "=");
    name[name_size] = '\0';
    problem why;
    const prop *declared = kind_find_prop(object_kind(thing), words_excerpt(name).text, &why);
    free(name);
    return declared ? set_from_text(tx, thing, declared, word + name_size + 1) : txn_refuse(tx, "%s", why.text);
}
