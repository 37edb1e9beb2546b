#include "script.h"

#include <errno.h>
#include <iconv.h>
#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>

#define SCRIPT_MAX_BYTES (1 << 20)
#define END_OF_FILE_MARK '\x1a'

static bool read_bytes(const char *path, buffer *out, failure *why) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return fail_with(why, "cannot read %s: %s", path, strerror(errno));
    }
    char chunk[4096];
    for (size_t size; out->size <= SCRIPT_MAX_BYTES && (size = fread(chunk, 1, sizeof chunk, file)) > 0;) {
        buffer_append(out, chunk, size);
    }
    const int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error) {
        return fail_with(why, "cannot read %s: %s", path, strerror(error));
    }
    return out->size <= SCRIPT_MAX_BYTES || fail_with(why, "%s is larger than %d MiB", path, SCRIPT_MAX_BYTES >> 20);
}

static bool starts_with(const buffer *text, const char *mark) {
    return text->size >= strlen(mark) && memcmp(text->data, mark, strlen(mark)) == 0;
}

static bool convert_utf16(buffer *text) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        return false;
    }
    buffer converted = {0};
    char *in = (char *)text->data;
    bool sound = true;
    for (size_t unread = text->size; unread > 0 && sound;) {
        char chunk[4096], *out = chunk;
        size_t room = sizeof chunk;
        sound = iconv(converter, &in, &unread, &out, &room) != (size_t)-1 || errno == E2BIG;
        buffer_append(&converted, chunk, sizeof chunk - room);
    }
    iconv_close(converter);
    buffer_free(text);
    *text = converted;
    return sound;
}

/* Blanks what is not Lua, so that the lines keep their numbers. */
static void blank_marks(buffer *text) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t end = starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    if (end < text->size && text->data[end] == '#') {
        while (end < text->size && text->data[end] != '\n' && text->data[end] != '\r') {
            end++;
        }
    }
    if (end > 0) {
        memset(text->data, ' ', end);
    }
    if (text->size > 0 && text->data[text->size - 1] == END_OF_FILE_MARK) {
        text->size--;
    }
}

bool script_read(script *source, const char *path, failure *why) {
    *source = (script){.path = path};
    buffer *text = &source->text;
    if (!read_bytes(path, text, why)) {
        return false;
    }
    if ((starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF")) && !convert_utf16(text)) {
        return fail_with(why, "%s starts as UTF-16 but is not; save it as UTF-8", path);
    }
    if (text->size > 0 && memchr(text->data, '\0', text->size)) {
        return fail_with(why, "%s is not text; save it as UTF-8", path);
    }
    blank_marks(text);
    return true;
}

void script_free(script *source) {
    buffer_free(&source->text);
}

static int load_as(const script *source, lua_State *lua, const char *name) {
    return luaL_loadbufferx(lua, (const char *)source->text.data, source->text.size, name, "t");
}

int script_load(const script *source, lua_State *lua) {
    char name[PATH_MAX + 1];
    snprintf(name, sizeof name, "@%s", source->path);
    return load_as(source, lua, name);
}

bool script_check(const script *source, script_place *place_out, failure *why) {
    if (source->text.size == 0) {
        return fail_with(why, "%s is empty", source->path);
    }
    lua_State *lua = luaL_newstate();
    const bool sound = load_as(source, lua, "=") == LUA_OK; /* Nameless, since Lua would shorten a long path. */
    if (!sound) {
        const char *message = lua_tostring(lua, -1);
        char *rest = NULL;
        snprintf(place_out->file, sizeof place_out->file, "%s", source->path);
        place_out->line = message[0] == ':' ? (int)strtol(message + 1, &rest, 10) : 1;
        fail_with(why, "%s", rest ? rest + strlen(": ") : message);
    }
    lua_close(lua);
    return sound;
}

static int search_module(lua_State *lua) {
    const char *name = luaL_gsub(lua, luaL_checkstring(lua, 1), ".", "/");
    const char *path = lua_pushfstring(lua, "%s%s.lua", lua_tostring(lua, lua_upvalueindex(1)), name);
    failure why = {0};
    script module;
    const bool found = script_read(&module, path, &why);
    const int status = found ? script_load(&module, lua) : LUA_ERRFILE;
    script_free(&module);
    if (!found) {
        lua_pushstring(lua, why.text);
    }
    return status == LUA_OK ? 1 : lua_error(lua);
}

void script_offer_modules(const script *source, lua_State *lua) {
    const char *slash = strrchr(source->path, '/');
    lua_getglobal(lua, "package");
    lua_createtable(lua, 1, 0);
    lua_pushlstring(lua, source->path, slash ? (size_t)(slash + 1 - source->path) : 0);
    lua_pushcclosure(lua, search_module, 1);
    lua_rawseti(lua, -2, 1);
    lua_setfield(lua, -2, "searchers");
    lua_pop(lua, 1);
}

const char *script_locate(lua_State *thread, const char *message, script_place *place_out) {
    enum { MAX_LEVELS = 32 };
    place_out->line = 0;
    lua_Debug frame;
    for (int level = 0; level < MAX_LEVELS && lua_getstack(thread, level, &frame); level++) {
        lua_getinfo(thread, "Sl", &frame);
        if (frame.currentline <= 0 || frame.source[0] != '@') {
            continue;
        }
        char prefix[LUA_IDSIZE + 16];
        const size_t size = (size_t)snprintf(prefix, sizeof prefix, "%s:%d: ", frame.short_src, frame.currentline);
        const bool is_named = strncmp(message, prefix, size) == 0;
        if (is_named || place_out->line == 0) {
            snprintf(place_out->file, sizeof place_out->file, "%s", frame.source + 1);
            place_out->line = frame.currentline;
        }
        if (is_named) {
            return message + size;
        }
    }
    return message;
}
