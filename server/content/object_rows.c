#include "object_rows.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

#include "declare.h"
#include "value_json.h"

#define NO_BREAK_SPACE "\u00a0"
#define EXCERPT_BYTES 40
#define DOS_END_OF_FILE "\x1a"

typedef enum { OWN_NAME, OWN_KIND, OWN_X, OWN_Y, OWN_Z, OWN_YAW, OWN_SCALE, OWN_PROPS, OWN_COUNT } own_field;

static const char *const own_names[OWN_COUNT] = {"name", "kind", "x", "y", "z", "yaw", "scale", "props"};

typedef struct {
    row_source *source;
    declaration call;
    pool memory;
    terrane_value own[OWN_COUNT];
    const kind *of; /* NULL if it is missing or unknown. */
    ARRAY(terrane_value) props;
} row;

int row_source_line(const row_source *source) {
    return source->text.number < INT_MAX ? (int)source->text.number : INT_MAX;
}

char *row_source_next(row_source *source) {
    buffer *line = &source->text.line;
    problem why;
    if (source->text.ended) {
        return NULL;
    }
    const bool read = text_lines_next(&source->text, &why) &&
                      (line->size <= ROW_MAX_BYTES || problem_set(&why, "a row has at most %d bytes", ROW_MAX_BYTES)) &&
                      (line->size == 0 || !memchr(line->data, 0, line->size) ||
                       problem_set(&why, "this is not text; save the file as CSV or JSON Lines, in UTF-8"));
    if (!read) {
        draft_blame(source->world, source->file, row_source_line(source), "%s", why.text);
        return NULL;
    }
    buffer_append(line, "", 1);
    return (char *)line->data;
}

static size_t space_at(const char *text) {
    if (strncmp(text, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0) {
        return strlen(NO_BREAK_SPACE);
    }
    return *text == ' ' || *text == '\t' || *text == *DOS_END_OF_FILE;
}

char *row_trim(char *text) {
    for (size_t size; (size = space_at(text)) > 0;) {
        text += size;
    }
    char *end = text;
    for (char *at = text; *at;) {
        const size_t size = space_at(at);
        at += size > 0 ? size : 1;
        end = size > 0 ? end : at;
    }
    *end = '\0';
    return text;
}

int row_excerpt_size(const char *text) {
    const size_t size = strcspn(text, "\n");
    return size < EXCERPT_BYTES ? (int)size : EXCERPT_BYTES;
}

static own_field find_own(const char *key) {
    own_field which = 0;
    while (which < OWN_COUNT && strcasecmp(own_names[which], key) != 0) {
        which++;
    }
    return which;
}

bool row_is_own_field(const char *key) {
    return find_own(key) < OWN_COUNT;
}

/* From text to the type that is wanted. Each returns nil after blaming the text. */

static terrane_value refuse(row *self, const char *key, const char *wanted, const char *text) {
    const field root = field_root(self->source->world, &self->call);
    field_blame(field_get(&root, key), "must be %s, not '%.*s'", wanted, row_excerpt_size(text), text);
    return terrane_nil();
}

static terrane_value read_number(row *self, const char *key, const char *text) {
    terrane_value value;
    if (numerals_read(&self->source->numbers, text, self->call.line, &value)) {
        return value;
    }
    return refuse(self, key, key == own_names[OWN_Y] ? "a number or 'ground'" : "a number", text);
}

static terrane_value read_flag(row *self, const char *key, const char *text) {
    static const char *const words[] = {"false", "true", "no", "yes", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(words[i], text) == 0) {
            return terrane_flag(i % 2);
        }
    }
    return refuse(self, key, "true or false", text);
}

static terrane_value read_id(row *self, const char *key, const char *text) {
    terrane_value value;
    const bool is_number = numerals_read(&(numerals){0}, text, 0, &value);
    if (is_number && value.type != TERRANE_INTEGER) {
        return refuse(self, key, "a name, or an id with all its digits", text);
    }
    return is_number ? value : terrane_integer((int64_t)id_placed(text));
}

static terrane_value read_json(row *self, const char *key, const char *text) {
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    terrane_value copy;
    const bool read = json && value_from_json(json, ROW_MAX_DEPTH, &copy);
    json_decref(json);
    if (!read) {
        return refuse(self, key, "JSON, such as [1, 2] or {\"wood\": 2}", text);
    }
    array_push(&self->memory.values, copy);
    return copy;
}

static terrane_value read_as(row *self, const char *key, prop_type type, terrane_value given) {
    if (given.type != TERRANE_TEXT || type == PROP_TEXT) {
        return given;
    }
    const char *text = given.as.text;
    if (*text == '\0') {
        return terrane_nil();
    }
    switch (type) {
    case PROP_FLAG:
        return read_flag(self, key, text);
    case PROP_ID:
        return read_id(self, key, text);
    case PROP_LIST:
    case PROP_MAP:
        return read_json(self, key, text);
    default:
        return read_number(self, key, text);
    }
}

/* Props */

static const prop *find_prop(const kind *of, const char *key) {
    const prop *found = kind_find_prop(of, key, NULL);
    for (uint32_t i = 0; !found && i < of->prop_count; i++) {
        found = strcasecmp(of->props[i].name, key) == 0 ? &of->props[i] : NULL;
    }
    return found;
}

/* Once in a file, so that a column of remarks does not crowd out the other mistakes. */
static void blame_unknown(row *self, const char *key) {
    const uint64_t hash = hash_stream(0, self->of->name, key);
    problem why;
    if (!id_map_get(&self->source->unknown_props, hash) && !kind_find_prop(self->of, key, &why)) {
        id_map_put(&self->source->unknown_props, hash, self->source);
        field_blame(field_root(self->source->world, &self->call), "%s (a field that starts with # is ignored)",
                    why.text);
    }
}

static void add_prop(row *self, const char *key, terrane_value given) {
    if (given.type == TERRANE_NIL || *key == '#') {
        return;
    }
    const prop *declared = find_prop(self->of, key);
    if (!declared) {
        blame_unknown(self, key);
        return;
    }
    key = declared->name;
    const terrane_value value = read_as(self, key, declared->type, given);
    if (value.type == TERRANE_NIL) {
        return;
    }
    const terrane_value so_far = terrane_map(self->props.items, (uint32_t)self->props.count / 2);
    if (terrane_value_get(so_far, key).type != TERRANE_NIL) {
        field_blame(field_root(self->source->world, &self->call), "has the prop '%s' twice", key);
    } else {
        array_push(&self->props, terrane_text(key));
        array_push(&self->props, value);
    }
}

static void gather_props(row *self, terrane_value fields) {
    const terrane_value nested = read_as(self, own_names[OWN_PROPS], PROP_MAP, self->own[OWN_PROPS]);
    for (uint32_t i = 0; nested.type == TERRANE_MAP && i < nested.count; i++) {
        add_prop(self, nested.as.items[2 * i].as.text, nested.as.items[2 * i + 1]);
    }
    for (uint32_t i = 0; i < fields.count; i++) {
        const char *key = fields.as.items[2 * i].as.text;
        if (!row_is_own_field(key)) {
            add_prop(self, key, fields.as.items[2 * i + 1]);
        }
    }
    const bool is_wrong =
        nested.type != TERRANE_MAP && nested.type != TERRANE_NIL && (nested.type != TERRANE_LIST || nested.count > 0);
    self->own[OWN_PROPS] = is_wrong ? nested : terrane_map(self->props.items, (uint32_t)self->props.count / 2);
}

/* A coordinate that was blamed becomes the spawn's, so that it is not blamed again as missing or out of bounds. */
static void read_numbers(row *self) {
    const content_settings *settings = &self->source->base->settings;
    terrane_value *own = self->own;
    if (own[OWN_Y].type == TERRANE_TEXT && strcasecmp(own[OWN_Y].as.text, "ground") == 0) {
        own[OWN_Y] = terrane_nil();
    }
    for (own_field which = OWN_X; which <= OWN_SCALE; which++) {
        const bool is_written = own[which].type == TERRANE_TEXT && own[which].count > 0;
        own[which] = read_as(self, own_names[which], PROP_NUMBER, own[which]);
        if (is_written && own[which].type == TERRANE_NIL && (which == OWN_X || which == OWN_Z)) {
            const int64_t units = which == OWN_X ? settings->spawn_x_units : settings->spawn_z_units;
            own[which] = terrane_number((double)units / TERRANE_UNITS_PER_M);
        }
    }
}

static void declare(row *self, terrane_value fields) {
    const terrane_value kind_name = self->own[OWN_KIND];
    self->of = kind_name.type == TERRANE_TEXT ? content_find_kind(self->source->base, kind_name.as.text, NULL) : NULL;
    read_numbers(self);
    if (self->of) {
        gather_props(self, fields);
    } else {
        self->own[OWN_PROPS] = terrane_nil();
    }
    terrane_value pairs[2 * OWN_COUNT];
    uint32_t count = 0;
    for (own_field which = OWN_KIND; which < OWN_COUNT; which++) {
        pairs[2 * count] = terrane_text(own_names[which]);
        pairs[2 * count + 1] = self->own[which];
        count += self->own[which].type != TERRANE_NIL;
    }
    declaration call = self->call;
    call.table = terrane_map(pairs, count);
    declare_place(self->source->base, field_root(self->source->world, &call));
}

void row_declare(row_source *source, int line, terrane_value fields) {
    row self = {.source = source, .call = {.verb = VERB_PLACE, .file = source->file, .line = line}};
    for (uint32_t i = 0; i < fields.count; i++) {
        const own_field which = find_own(fields.as.items[2 * i].as.text);
        if (which < OWN_COUNT && self.own[which].type != TERRANE_NIL) {
            draft_blame(source->world, source->file, line, "this row has '%s' twice", own_names[which]);
        } else if (which < OWN_COUNT) {
            self.own[which] = fields.as.items[2 * i + 1];
        }
    }
    if (self.own[OWN_NAME].type != TERRANE_TEXT) {
        draft_blame(source->world, source->file, line, "this row needs a 'name', which is text and not only digits");
        return;
    }
    self.call.name = self.own[OWN_NAME].as.text;
    declare(&self, fields);
    array_free(&self.props);
    pool_free(&self.memory);
}
