#include "fuzz.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "libfuzzer.h"

#define MAX_FRAMES 256
#define SEEDS_FLAG "--write-seeds=" /* libFuzzer ignores flags with two dashes. */

/* libFuzzer's entry points take no context. */
static const char *seed_folder;
static unsigned seed_count;
static testing_path scratch;

bool frame_next(slice *rest, frame *frame_out) {
    if (rest->size < FRAME_HEADER_BYTES) {
        return false;
    }
    const size_t stated = (size_t)bytes_read_big(rest->data + 1, 2), left = rest->size - FRAME_HEADER_BYTES;
    const size_t size = stated < left ? stated : left;
    *frame_out = (frame){rest->data[0], {rest->data + FRAME_HEADER_BYTES, size}};
    *rest = (slice){frame_out->data.data + size, left - size};
    return true;
}

void frame_append(buffer *input, uint8_t tag, slice data) {
    const size_t size = data.size < FRAME_MAX_BYTES ? data.size : FRAME_MAX_BYTES;
    uint8_t *header = buffer_extend(input, FRAME_HEADER_BYTES);
    header[0] = tag;
    bytes_write_big(header + 1, size, 2);
    buffer_append(input, data.data, size);
}

void fuzz_save_seed(buffer *input) {
    testing_path path;
    snprintf(path.text, sizeof path.text, "%s/seed-%03u", seed_folder, seed_count++);
    FILE *file = fopen(path.text, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(input->data, 1, input->size, file), input->size);
    assert_int_equal(fclose(file), 0);
    buffer_free(input);
}

void fuzz_save_frame(uint8_t tag, slice data) {
    buffer input = {0};
    frame_append(&input, tag, data);
    fuzz_save_seed(&input);
}

slice fuzz_slice(const char *text) {
    return (slice){(const uint8_t *)text, strlen(text)};
}

char *fuzz_text(slice data) {
    char *text = memory_zeroed(data.size + 1, 1);
    if (data.size > 0) {
        memcpy(text, data.data, data.size);
    }
    return text;
}

void fuzz_assert_same(slice a, slice b) {
    assert_int_equal(a.size, b.size);
    assert_true(slice_equal(a, b));
}

static void remove_scratch(void) {
    testing_remove_folder(&scratch);
}

const testing_path *fuzz_folder(void) {
    if (scratch.text[0] == '\0') {
        scratch = testing_make_folder();
        atexit(remove_scratch);
    }
    return &scratch;
}

/* Without truncating to nothing, which would make the file system flush it. */
void fuzz_write_file(const char *name, slice data) {
    const int descriptor = open(testing_join(fuzz_folder(), name).text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    assert_int_equal(write(descriptor, data.size > 0 ? (const void *)data.data : "", data.size), data.size);
    assert_int_equal(ftruncate(descriptor, (off_t)data.size), 0);
    assert_int_equal(close(descriptor), 0);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) { // NOLINT(readability-non-const-parameter)
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    fuzz_setup();
    if (*argc == 2 && strncmp((*argv)[1], SEEDS_FLAG, strlen(SEEDS_FLAG)) == 0) {
        seed_folder = (*argv)[1] + strlen(SEEDS_FLAG);
        fuzz_write_seeds();
        exit(0);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    frame frames[MAX_FRAMES];
    size_t count = 0;
    for (slice rest = {data, size}; count < MAX_FRAMES && frame_next(&rest, &frames[count]); count++) {
        frames[count].data.data = memory_copy(frames[count].data.data, frames[count].data.size);
    }
    fuzz_run(frames, count);
    for (size_t i = 0; i < count; i++) {
        free((void *)frames[i].data.data);
    }
    return 0;
}
