/* Esri ASCII grids: a few keywords with their numbers, then every value from the north-west, on any number of lines. */
#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "height_source.h"
#include "prj_file.h"
#include "support/memory.h"

#define MAX_WORD_BYTES 400 /* The largest double, written out in full. */
#define SHOWN_BYTES 24
#define DOS_END_OF_FILE 0x1a

enum { COLUMNS, ROWS, WEST, SOUTH, WEST_CENTRE, SOUTH_CENTRE, CELL_SIZE, STEP_X, STEP_Y, NO_DATA, KEYWORDS };

static const char *const keywords[KEYWORDS] = {"ncols",     "nrows",    "xllcorner", "yllcorner", "xllcenter",
                                               "yllcenter", "cellsize", "dx",        "dy",        "nodata_value"};

typedef struct {
    FILE *file;
    bool is_utf16;
    int previous;
    long long line, word_line;
    char word[MAX_WORD_BYTES + 2]; /* The next to be used. Empty at the end of the file. */
    char decimal_mark;             /* 0 until a value has had one. */
} grid_reader;

/* A grid is all ASCII, so dropping the zero bytes of UTF-16 decodes it. */
static int next_character(grid_reader *reader) {
    int character = getc_unlocked(reader->file);
    if (character == 0 && reader->is_utf16) {
        character = getc_unlocked(reader->file);
    }
    reader->line += character == '\r' || (character == '\n' && reader->previous != '\r');
    return reader->previous = character;
}

static bool is_separator(int character) {
    return character == ' ' || ('\t' <= character && character <= '\r') || character == DOS_END_OF_FILE;
}

static void advance(grid_reader *reader) {
    int character;
    do {
        character = next_character(reader);
    } while (is_separator(character));
    reader->word_line = reader->line;
    size_t length = 0;
    for (; character != EOF && !is_separator(character) && length <= MAX_WORD_BYTES; length++) {
        reader->word[length] = (char)(' ' < character && character <= '~' ? character : '?');
        character = next_character(reader);
    }
    reader->word[length] = '\0';
}

static void skip_byte_order_mark(grid_reader *reader) {
    char start[3] = {0};
    const size_t got = fread(start, 1, sizeof start, reader->file);
    reader->is_utf16 = memcmp(start, "\xff\xfe", 2) == 0 || memcmp(start, "\xfe\xff", 2) == 0;
    const bool is_utf8 = got == 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0;
    fseek(reader->file, reader->is_utf16 ? 2 : is_utf8 ? 3 : 0, SEEK_SET);
}

/* With a decimal point or comma. `mark_out` is the one that it has, or 0. */
static bool parse_number(const char *word, double *number_out, char *mark_out) {
    char pointed[MAX_WORD_BYTES + 2], *end;
    const size_t length = strlen(word), mark_at = strcspn(word, ".,");
    memcpy(pointed, word, length + 1);
    *mark_out = word[mark_at];
    if (*mark_out) {
        pointed[mark_at] = '.';
    }
    *number_out = strtod(pointed, &end);
    return length > 0 && length <= MAX_WORD_BYTES && *end == '\0';
}

static bool refuse_word(const height_source *source, const char *reason, problem *why) {
    const grid_reader *reader = source->state;
    return problem_set(why, "%s:%lld: '%.*s' %s", source->options->file, reader->word_line, SHOWN_BYTES, reader->word,
                       reason);
}

static bool take_value(height_source *source, int32_t column, double *value_out, problem *why) {
    grid_reader *reader = source->state;
    char mark;
    if (ferror(reader->file)) {
        return source_refuse(source, why, "cannot read it: %s", strerror(errno));
    }
    if (reader->word[0] == '\0') {
        return source_refuse(source, why, "is cut short: it ends after %lld of its %d x %d values",
                             (long long)source->next_row * source->width + column, source->width, source->height);
    }
    if (!parse_number(reader->word, value_out, &mark)) {
        return refuse_word(source, "is not a number; values are separated by spaces", why);
    }
    if (mark && reader->decimal_mark && mark != reader->decimal_mark) {
        return refuse_word(source, "has another decimal mark than the values before it", why);
    }
    if (mark == ',' && !reader->decimal_mark) {
        source_note(source, "commas were taken as decimal marks, as in '%.*s'", SHOWN_BYTES, reader->word);
    }
    if (mark) {
        reader->decimal_mark = mark;
    }
    advance(reader);
    return true;
}

static bool read_row(height_source *source, double *values_out, problem *why) {
    const grid_reader *reader = source->state;
    for (int32_t column = 0; column < source->width; column++) {
        if (!take_value(source, column, &values_out[column], why)) {
            return false;
        }
    }
    return source->next_row < source->height - 1 || reader->word[0] == '\0' ||
           refuse_word(source, "comes after the last of the values that ncols and nrows announce", why);
}

static bool refuse_keyword(const height_source *source, problem *why) {
    suggestion search = {.misspelt = ((const grid_reader *)source->state)->word};
    for (size_t i = 0; i < KEYWORDS; i++) {
        suggestion_consider(&search, keywords[i]);
    }
    refuse_word(source, "is not a keyword of an Esri ASCII grid, which starts with ncols and nrows", why);
    problem_suggest(why, &search);
    return false;
}

static size_t keyword_index(const char *word) {
    size_t index = 0;
    while (index < KEYWORDS && strcasecmp(word, keywords[index]) != 0) {
        index++;
    }
    return index;
}

/* Leaves NaN for a keyword that is absent. */
static bool read_header(height_source *source, double header[KEYWORDS], problem *why) {
    grid_reader *reader = source->state;
    double first_value;
    char mark;
    for (advance(reader); isalpha(reader->word[0]) && !parse_number(reader->word, &first_value, &mark);
         advance(reader)) {
        const size_t index = keyword_index(reader->word);
        if (index == KEYWORDS) {
            return refuse_keyword(source, why);
        }
        if (!isnan(header[index])) {
            return refuse_word(source, "is given twice", why);
        }
        advance(reader);
        if (!parse_number(reader->word, &header[index], &mark)) {
            return refuse_word(source, reader->word[0] ? "is not a number" : "ends the header: the file is cut short",
                               why);
        }
    }
    return true;
}

static bool is_count(double number) {
    return 0 <= number && number <= 1 / DBL_EPSILON && number == floor(number);
}

static bool measure(height_source *source, const double header[KEYWORDS], problem *why) {
    if (!is_count(header[COLUMNS]) || !is_count(header[ROWS])) {
        return source_refuse(source, why,
                             "is not an Esri ASCII grid, which starts with whole numbers for ncols and nrows");
    }
    if (!source_set_size(source, (int64_t)header[COLUMNS], (int64_t)header[ROWS], why)) {
        return false;
    }
    return source->file_bytes >= 2 * (int64_t)source->width * source->height ||
           source_refuse(source, why, "is cut short: %lld bytes cannot hold its %d x %d values",
                         (long long)source->file_bytes, source->width, source->height);
}

static double either(double preferred, double otherwise) {
    return isnan(preferred) ? otherwise : preferred;
}

static void find_spacing(height_source *source, const double header[KEYWORDS]) {
    survey_grid grid = {.step = {either(header[STEP_X], header[CELL_SIZE]), either(header[STEP_Y], header[CELL_SIZE])}};
    grid.centre[0] = either(header[WEST], header[WEST_CENTRE] - grid.step[0] / 2) + grid.step[0] * source->width / 2;
    grid.centre[1] = either(header[SOUTH], header[SOUTH_CENTRE] - grid.step[1] / 2) + grid.step[1] * source->height / 2;
    if (grid.step[0] > 0 && grid.step[1] > 0 && !prj_file_apply(source, grid)) {
        spacing_from_unknown_unit(source, grid);
    }
}

bool ascii_grid_source_open(height_source *source, problem *why) {
    source->state = memory_copy(&(grid_reader){.file = source->file, .line = 1}, sizeof(grid_reader));
    source->read_row = read_row;
    source->close = free;
    skip_byte_order_mark(source->state);
    double header[KEYWORDS];
    for (size_t i = 0; i < KEYWORDS; i++) {
        header[i] = NAN;
    }
    if (!read_header(source, header, why) || !measure(source, header, why)) {
        return false;
    }
    source->type = (sample_type){.kind = SAMPLE_FLOAT, .bytes = sizeof(double)};
    source->void_value = header[NO_DATA];
    find_spacing(source, header);
    return true;
}
