/* What the fuzz targets share. An input is a sequence of frames: a tag (1 byte), a size (2) and that many bytes.
 * A target checks with cmocka's assertions, which abort. See docs/testing.md. */
#ifndef FUZZ_H
#define FUZZ_H

#include "support/bytes.h"
#include "support/memory.h"
#include "testing.h"

#define FRAME_HEADER_BYTES 3
#define FRAME_MAX_BYTES UINT16_MAX

typedef struct {
    uint8_t tag;
    slice data;
} frame;

bool frame_next(slice *rest, frame *frame_out); /* False at the end. The last frame may be cut short. */
void frame_append(buffer *input, uint8_t tag, slice data);

/* Each target defines these three. */
void fuzz_setup(void);
void fuzz_write_seeds(void);                      /* After the setup, for --write-seeds=FOLDER. */
void fuzz_run(const frame *frames, size_t count); /* Each frame is an allocation of its own, so ASan sees its end. */

void fuzz_save_seed(buffer *input); /* Frees it. */
void fuzz_save_frame(uint8_t tag, slice data);

slice fuzz_slice(const char *text);
char *fuzz_text(slice data); /* With a NUL after it. Free it. */
void fuzz_assert_same(slice a, slice b);
const testing_path *fuzz_folder(void);              /* For scratch files, until the program exits. */
void fuzz_write_file(const char *name, slice data); /* In that folder. */

#endif
