#include "resolve.h"

#include <string.h>

#include "describe.h"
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

/* The item arrays of a value that is being built. Its texts stay in the JSON. */
typedef ARRAY(terrane_value *) item_blocks;

/* The reverse of describe_value, so that a list of ids can be copied from a reply into a command. */
static terrane_value value_from_string(const char *text) {
    int64_t integer;
    const bool is_long_integer = words_read_integer(text, &integer) &&
                                 (integer > DESCRIBE_MAX_EXACT_INTEGER || integer < -DESCRIBE_MAX_EXACT_INTEGER);
    return is_long_integer ? terrane_integer(integer) : terrane_text(text);
}

static terrane_value value_from_scalar(const json_t *json) {
    switch (json_typeof(json)) {
    case JSON_STRING:
        return value_from_string(json_string_value(json));
    case JSON_INTEGER:
        return terrane_integer(json_integer_value(json));
    case JSON_REAL:
        return terrane_number(json_real_value(json));
    case JSON_NULL:
        return terrane_nil();
    default:
        return terrane_flag(json_is_true(json));
    }
}

/* False if it is nested too deeply. */
static bool value_from_json(json_t *json, int depth_left, item_blocks *blocks, terrane_value *value_out) {
    if (!json_is_array(json) && !json_is_object(json)) {
        *value_out = value_from_scalar(json);
        return true;
    }
    if (depth_left == 0) {
        return false;
    }
    const size_t item_count = json_array_size(json), pair_count = json_object_size(json);
    terrane_value *items = memory_zeroed(item_count + 2 * pair_count + 1, sizeof *items);
    array_push(blocks, items);
    *value_out =
        json_is_array(json) ? terrane_list(items, (uint32_t)item_count) : terrane_map(items, (uint32_t)pair_count);
    bool ok = true;
    for (size_t i = 0; i < item_count; i++) {
        ok &= value_from_json(json_array_get(json, i), depth_left - 1, blocks, items++);
    }
    const char *key;
    json_t *member;
    json_object_foreach(json, key, member) {
        *items++ = terrane_text(key);
        ok &= value_from_json(member, depth_left - 1, blocks, items++);
    }
    return ok;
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
    item_blocks blocks = {0};
    terrane_value value;
    const bool ok =
        value_from_json(json, TERRANE_VALUE_MAX_DEPTH, &blocks, &value)
            ? txn_set(tx, thing, declared, value)
            : txn_refuse(tx, "prop '%s' is nested more than %d deep", declared->name, TERRANE_VALUE_MAX_DEPTH);
    for (size_t i = 0; i < blocks.count; i++) {
        free(blocks.items[i]);
    }
    array_free(&blocks);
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
    item_blocks blocks = {0};
    terrane_value value;
    const bool ok = json && value_from_json(json, TERRANE_VALUE_MAX_DEPTH, &blocks, &value);
    *copy_out = ok ? terrane_value_copy(value) : terrane_nil();
    for (size_t i = 0; i < blocks.count; i++) {
        free(blocks.items[i]);
    }
    array_free(&blocks);
    json_decref(json);
    return ok || problem_set(why, "expected JSON that is nested at most %d deep", TERRANE_VALUE_MAX_DEPTH);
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
