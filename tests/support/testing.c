#include "testing.h"

#include "support/bytes.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_OPEN_FOLDERS 16

/* SplitMix64, which is good from any seed, 0 included. */
uint64_t testing_next(testing_random *random) {
    random->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits = random->state;
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

int64_t testing_between(testing_random *random, int64_t low, int64_t high) {
    assert_true(low <= high);
    const uint64_t span = (uint64_t)high - (uint64_t)low, bits = testing_next(random);
    return (int64_t)((uint64_t)low + (span == UINT64_MAX ? bits : bits % (span + 1)));
}

bool testing_chance(testing_random *random, int percent) {
    return testing_between(random, 0, 99) < percent;
}

static testing_path join(const char *folder, const char *name) {
    testing_path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text) {
        fail_msg("the path of %s in %s is too long", name, folder);
    }
    return path;
}

testing_path testing_join(const testing_path *folder, const char *name) {
    return join(folder->text, name);
}

testing_path testing_make_folder(void) {
    const char *parent = getenv("TMPDIR");
    testing_path folder = join(parent != NULL && parent[0] != '\0' ? parent : "/tmp", "terrane-test-XXXXXX");
    if (mkdtemp(folder.text) == NULL) {
        fail_msg("cannot make %s: %s", folder.text, strerror(errno));
    }
    return folder;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

void testing_remove_folder(const testing_path *folder) {
    if (nftw(folder->text, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) != 0 && errno != ENOENT) {
        fail_msg("cannot remove %s: %s", folder->text, strerror(errno));
    }
}

void testing_write_file(const testing_path *folder, const char *name, const char *text) {
    testing_path path = testing_join(folder, name);
    for (char *slash = path.text + strlen(folder->text); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path.text, 0777) != 0 && errno != EEXIST) {
            fail_msg("cannot make %s: %s", path.text, strerror(errno));
        }
        *slash = '/';
    }
    FILE *file = fopen(path.text, "wb");
    if (file == NULL || fputs(text, file) == EOF || fclose(file) != 0) {
        fail_msg("cannot write %s: %s", path.text, strerror(errno));
    }
}

char *testing_read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    buffer text = {0};
    char chunk[4096];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;) {
        buffer_append(&text, chunk, size);
    }
    fclose(file);
    buffer_append(&text, "", 1);
    return (char *)text.data;
}

void testing_assert_contains(const char *text, const char *part) {
    if (text == NULL || strstr(text, part) == NULL) {
        fail_msg("expected \"%s\" in \"%s\"", part, text != NULL ? text : "(null)");
    }
}
