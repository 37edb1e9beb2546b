#include "folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "default_world.h"

#define SCRIPT_MAX_MB 16
#define FOLDER_MAX_SCRIPTS 1024
#define FOLDER_MAX_DEPTH 8
#define BUILT_IN_FOLDER "(built-in)"
#define SCRIPT_EXTENSION ".lua"

__attribute__((format(printf, 2, 3))) static void complain(problem_list *mistakes, const char *format, ...) {
    problem why;
    va_list arguments;
    va_start(arguments, format);
    problem_set_list(&why, format, arguments);
    va_end(arguments);
    array_push(mistakes, why);
}

char *folder_join(const char *folder, const char *name) {
    const size_t length = strlen(folder), size = length + strlen(name) + 2;
    char *path = memory_zeroed(size, 1);
    snprintf(path, size, "%s%s%s", folder, length > 0 && folder[length - 1] == '/' ? "" : "/", name);
    return path;
}

static bool starts_with(slice bytes, const char *prefix) {
    return slice_starts_with(bytes, slice_of_text(prefix));
}

static void add_script(const char *path, slice bytes, script_list *out, problem_list *mistakes) {
    const bool has_nul = bytes.size > 0 && memchr(bytes.data, 0, bytes.size);
    if (starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff") || has_nul) {
        complain(mistakes, "%s:1: this file is UTF-16, or not text at all; save it as UTF-8", path);
        return;
    }
    const size_t mark_size = starts_with(bytes, "\xef\xbb\xbf") ? 3 : 0;
    script file = {.path = memory_copy_text(path)};
    if (bytes.size > mark_size) {
        buffer_append(&file.text, bytes.data + mark_size, bytes.size - mark_size);
    }
    buffer_append(&file.text, "", 1);
    file.text.size--;
    array_push(out, file);
}

static bool read_bytes(const char *path, buffer *bytes, problem *why) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return problem_set(why, "%s: cannot read it: %s", path, strerror(errno));
    }
    if (!S_ISREG(status.st_mode) || status.st_size > SCRIPT_MAX_MB << 20) {
        return problem_set(why, "%s: must be a plain file of at most %d MB", path, SCRIPT_MAX_MB);
    }
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return problem_set(why, "%s: cannot read it: %s", path, strerror(errno));
    }
    uint8_t *data = buffer_extend(bytes, (size_t)status.st_size + 1);
    bytes->size = fread(data, 1, (size_t)status.st_size, file);
    const bool read = !ferror(file) || problem_set(why, "%s: cannot read it: %s", path, strerror(errno));
    fclose(file);
    return read;
}

static void read_script(const char *path, script_list *out, problem_list *mistakes) {
    buffer bytes = {0};
    problem why;
    if (read_bytes(path, &bytes, &why)) {
        add_script(path, buffer_slice(&bytes), out, mistakes);
    } else {
        array_push(mistakes, why);
    }
    buffer_free(&bytes);
}

static bool has_extension(const char *name, const char *wanted) {
    const char *extension = strrchr(name, '.');
    return extension && strcasecmp(extension, wanted) == 0;
}

/* The built-in file of that name, or the scripts in the built-in folder of that name. */
static void read_built_in(const char *name, script_list *out, problem_list *mistakes) {
    const size_t length = strlen(name);
    for (size_t i = 0; i < default_world_file_count; i++) {
        const embedded_file *file = &default_world_files[i];
        if (strncmp(file->name, name, length) == 0 && (file->name[length] == '\0' || file->name[length] == '/') &&
            has_extension(file->name, SCRIPT_EXTENSION)) {
            char *path = folder_join(BUILT_IN_FOLDER, file->name);
            add_script(path, file->bytes, out, mistakes);
            free(path);
        }
    }
}

void folder_read_world_file(const char *folder, script_list *out, problem_list *mistakes) {
    if (!folder) {
        read_built_in(WORLD_FILE, out, mistakes);
        return;
    }
    struct stat status;
    char *path = folder_join(folder, WORLD_FILE);
    if (stat(folder, &status) != 0) {
        complain(mistakes, "%s: cannot open this world folder: %s", folder, strerror(errno));
    } else if (!S_ISDIR(status.st_mode)) {
        complain(mistakes, "%s: this is a file; give the folder that holds " WORLD_FILE, folder);
    } else if (stat(path, &status) != 0 && errno == ENOENT) {
        complain(mistakes, "%s: there is no such file; every world folder has one, as worlds/default does", path);
    } else {
        read_script(path, out, mistakes);
    }
    free(path);
}

/* One that does not exist passes, so that reading it says so. */
static bool stays_inside(const char *folder, const char *path) {
    char *root = realpath(folder, NULL), *target = realpath(path, NULL);
    char *prefix = folder_join(root ? root : folder, "");
    const bool inside = !target || strncmp(target, prefix, strlen(prefix)) == 0;
    free(prefix);
    free(target);
    free(root);
    return inside;
}

static void read_inside(const char *folder, const char *name, script_list *out, problem_list *mistakes) {
    char *path = folder_join(folder ? folder : BUILT_IN_FOLDER, name);
    if (name[0] == '/' || (folder && !stays_inside(folder, path))) {
        complain(mistakes, "'%s' leads out of the world folder; put the file inside, and give its path from there",
                 name);
    } else if (strchr(name, '\\')) {
        complain(mistakes, "'%s' has a backslash; put '/' between folders", name);
    } else if (folder) {
        read_script(path, out, mistakes);
    } else {
        for (size_t i = 0; i < default_world_file_count; i++) {
            if (strcmp(default_world_files[i].name, name) == 0) {
                add_script(path, default_world_files[i].bytes, out, mistakes);
            }
        }
    }
    free(path);
}

bool folder_read_inside(const char *folder, const char *name, script_list *out, problem *why) {
    const size_t count_before = out->count;
    problem_list mistakes = {0};
    read_inside(folder, name, out, &mistakes);
    if (mistakes.count > 0) {
        *why = mistakes.items[0];
    } else if (out->count == count_before) {
        problem_set(why, "%s: there is no such file", name);
    }
    array_free(&mistakes);
    return out->count > count_before;
}

typedef struct {
    const char *extension;
    size_t max_count;
    path_list *paths;
    problem_list *mistakes;
} file_search;

static void search_tree(const file_search *search, const char *path, int depth) {
    DIR *listing = opendir(path);
    if (!listing) {
        if (errno != ENOENT) {
            complain(search->mistakes, "%s: cannot list it: %s", path, strerror(errno));
        }
        return;
    }
    for (const struct dirent *entry; search->paths->count <= search->max_count && (entry = readdir(listing));) {
        if (entry->d_name[0] == '.') { /* Also what editors and macOS leave beside a file. */
            continue;
        }
        char *inner = folder_join(path, entry->d_name);
        struct stat status;
        const bool is_folder = stat(inner, &status) == 0 && S_ISDIR(status.st_mode);
        if (is_folder && depth == FOLDER_MAX_DEPTH) {
            complain(search->mistakes, "%s: folders nest at most %d deep", inner, FOLDER_MAX_DEPTH);
        } else if (is_folder) {
            search_tree(search, inner, depth + 1);
        } else if (has_extension(inner, search->extension)) {
            array_push(search->paths, memory_copy_text(inner));
        }
        free(inner);
    }
    closedir(listing);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void folder_list(const char *folder, const char *subfolder, const char *extension, size_t max_count,
                 path_list *paths_out, problem_list *mistakes) {
    char *path = folder_join(folder, subfolder);
    *paths_out = (path_list){0};
    search_tree(&(file_search){extension, max_count, paths_out, mistakes}, path, 1);
    if (paths_out->count > max_count) {
        complain(mistakes, "%s: holds more than %zu %s files", path, max_count, extension);
    } else if (paths_out->count > 0) {
        qsort(paths_out->items, paths_out->count, sizeof *paths_out->items, compare_paths);
    }
    free(path);
}

void path_list_free(path_list *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        free(paths->items[i]);
    }
    array_free(paths);
}

void folder_read_scripts(const char *folder, const char *subfolder, script_list *out, problem_list *mistakes) {
    if (!folder) {
        read_built_in(subfolder, out, mistakes);
        return;
    }
    path_list paths;
    folder_list(folder, subfolder, SCRIPT_EXTENSION, FOLDER_MAX_SCRIPTS, &paths, mistakes);
    for (size_t i = 0; i < paths.count; i++) {
        read_script(paths.items[i], out, mistakes);
    }
    path_list_free(&paths);
}

void script_list_free(script_list *scripts) {
    for (size_t i = 0; i < scripts->count; i++) {
        free(scripts->items[i].path);
        buffer_free(&scripts->items[i].text);
    }
    array_free(scripts);
}
