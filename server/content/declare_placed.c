/* All the placed objects of a world: from the saved index if its files are unchanged, or else from the files. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "declare.h"
#include "folder.h"
#include "object_rows.h"
#include "placed_builder.h"

#define OBJECTS_FOLDER "objects"
#define MAX_FILES 16384 /* Of each format. */
#define BLOCK_BYTES 65536

static const struct {
    const char *extension;
    void (*read)(row_source *source);
} formats[] = {{".csv", csv_rows_read}, {".jsonl", jsonl_rows_read}};

/* Adds them to the draft's files, without their text. */
static void list_files(const content *base, draft *world, problem_list *mistakes) {
    for (size_t i = 0; base->folder && i < COUNT_OF(formats); i++) {
        path_list paths;
        folder_list(base->folder, OBJECTS_FOLDER, formats[i].extension, MAX_FILES, &paths, mistakes);
        for (size_t j = 0; j < paths.count; j++) {
            array_push(&world->files, (script){.path = paths.items[j]});
        }
        array_free(&paths);
    }
}

static FILE *open_plain_file(const char *path, problem *why) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        problem_set(why, "this must be a plain file");
        return NULL;
    }
    FILE *file = fopen(path, "rbe");
    if (!file) {
        problem_set(why, "cannot read it: %s", strerror(errno));
    }
    return file;
}

/* By what they hold, since copying and checking out change a file's times. */
static uint64_t hash_sources(const draft *world, size_t first_file) {
    uint64_t hash = hash_stream(draft_hash(world), "objects", TERRANE_VERSION);
    uint8_t *block = memory_resize(NULL, BLOCK_BYTES, 1);
    for (size_t i = first_file; i < world->files.count; i++) {
        FILE *file = open_plain_file(world->files.items[i].path, &(problem){0});
        hash = hash_stream(hash, "file", file ? strrchr(world->files.items[i].path, '/') : "");
        for (size_t size; file && (size = fread(block, 1, BLOCK_BYTES, file)) > 0;) {
            hash = XXH3_64bits_withSeed(block, size, hash);
        }
        if (file) {
            fclose(file);
        }
    }
    free(block);
    return hash;
}

static void read_file(content *base, draft *world, size_t file) {
    const char *path = world->files.items[file].path;
    problem why;
    row_source source = {.base = base, .world = world, .file = file, .text.in = open_plain_file(path, &why)};
    if (!source.text.in) {
        draft_blame(world, file, 1, "%s", why.text);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcasecmp(strrchr(path, '.'), formats[i].extension) == 0) {
            formats[i].read(&source);
        }
    }
    const decimal_mark *doubt = numerals_find_doubt(&source.numbers);
    if (doubt) {
        draft_blame(world, file, doubt->doubt_line,
                    "'%s' could be a fraction or thousands; save the file with decimal points, and thousands unmarked",
                    doubt->doubt);
    }
    id_map_free(&source.unknown_props);
    buffer_free(&source.text.line);
    fclose(source.text.in);
}

static void build(content *base, draft *world, size_t first_file, uint64_t sources) {
    placed_builder builder = placed_builder_open(world, world->files.count > first_file);
    base->placing = &builder;
    declare_each(base, world, VERB_PLACE, declare_place);
    for (size_t file = first_file; file < world->files.count; file++) {
        read_file(base, world, file);
    }
    base->placing = NULL;
    const bool was_edited_meanwhile = hash_sources(world, first_file) != sources;
    placed_builder_finish(&builder, was_edited_meanwhile ? 0 : sources, base->settings.collider_reach_units,
                          &base->placed);
}

void declare_placed(content *base, draft *world, const char *data_folder, problem_list *mistakes) {
    const size_t first_file = world->files.count;
    list_files(base, world, mistakes);
    const uint64_t sources = hash_sources(world, first_file);
    placed_set *set = &base->placed;
    set->kinds = base->kinds.items;
    if (data_folder && placed_open(set, data_folder) && placed_get_header(set)->sources == sources) {
        base->settings.collider_reach_units = placed_get_header(set)->collider_reach_units;
    } else {
        placed_close(set);
        build(base, world, first_file, sources);
    }
}
