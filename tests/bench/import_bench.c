/* The memory and processor time of importing 16,384 x 16,384 samples, in the layouts that are hardest to stream. Each
 * file is written to TMPDIR, which needs 2 GB. IMPORT_BENCH_KEEP=DIR keeps the first one's world there, to walk on. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <tiffio.h>
#include <unistd.h>

#include "map_files.h"
#include "report.h"
#include "server_process.h"
#include "support/memory.h"

#define SIDE 16384
#define TARGET_MB 256
#define SAMPLE_PERIOD_US 5000

static double waves[SIDE];

static double hills(int32_t row, int32_t column) {
    const double grain = (double)(testing_next(&(testing_random){(uint64_t)row * SIDE + (uint64_t)column}) % 16);
    return 32768 + 15000 * waves[row] * waves[column] + 9000 * waves[(row + 2 * column) / 3] + grain;
}

static double fractions(int32_t row, int32_t column) {
    return hills(row, column) / 65535;
}

/* Over half of it is void, in one piece that crosses every row. */
static double coast(int32_t row, int32_t column) {
    return column > 7000 + 3000 * waves[row] ? -9999 : fractions(row, column);
}

static double rss_anon_mb(pid_t process) {
    char text[256];
    snprintf(text, sizeof text, "/proc/%d/status", process);
    FILE *status = fopen(text, "re");
    double kilobytes = 0;
    while (status && fgets(text, sizeof text, status)) {
        kilobytes += strncmp(text, "RssAnon:", 8) == 0 ? strtod(text + 8, NULL) : 0;
    }
    assert_true(status && fclose(status) == 0);
    return kilobytes * 1024 / 1e6;
}

static double file_mb(const char *path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return (double)status.st_size / 1e6;
}

static void measure(report *table, const char *figure, const char *name, map_def map, const char *keep) {
    server_process importer = {.folder = testing_make_folder(), .admin = -1};
    const testing_path file = testing_join(&importer.folder, name);
    testing_path world = testing_join(&importer.folder, "world");
    if (keep) {
        snprintf(world.text, sizeof world.text, "%s", keep);
    }
    map.width = map.height = SIDE;
    map_write(file.text, &map);
    server_launch(&importer, WORDS("import-terrain", name, "--world", world.text, "--spacing", "4", "--height-range",
                                   "-50:400", "--origin", "-8192,-8192"));
    double peak_mb = 0;
    int status;
    struct rusage used;
    while (wait4(importer.pid, &status, WNOHANG, &used) == 0) {
        peak_mb = fmax(peak_mb, rss_anon_mb(importer.pid));
        process_sleep_us(SAMPLE_PERIOD_US);
    }
    assert_int_equal(status, 0);
    report_add(table, (report_row){figure, "MB", peak_mb, "its file", file_mb(file.text), REPORT_UNDER, TARGET_MB});
    report_add(table, (report_row){"  processor time", "s",
                                   .measured = (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec)});
    report_add(table,
               (report_row){"  stored", "MB", .measured = file_mb(testing_join(&world, "terrain/map.heights").text)});
    testing_remove_folder(&importer.folder);
}

int main(void) {
    for (size_t i = 0; i < COUNT_OF(waves); i++) {
        waves[i] = 0.7 * sin((double)i / 310) + 0.25 * sin((double)i / 67) + 0.05 * sin((double)i / 13);
    }
    const sample_type u16 = {SAMPLE_UNSIGNED, 2, false}, f32 = {SAMPLE_FLOAT, 4, false};
    report table = report_begin("Importing 16,384 x 16,384 samples: peak RssAnon");
    measure(&table, "R16", "map.r16", (map_def){.type = u16, hills}, getenv("IMPORT_BENCH_KEEP"));
    measure(&table, "interlaced 16-bit PNG", "map.png", (map_def){.type = u16, hills, .png.interlaced = true}, NULL);
    measure(&table, "float TIFF, one LZW strip", "map.tif",
            (map_def){.type = f32, fractions, .tiff = {COMPRESSION_LZW, .predictor = PREDICTOR_FLOATINGPOINT}}, NULL);
    measure(&table, "float TIFF, 64 MB tiles, half void", "map.tif",
            (map_def){.type = f32, coast, .tiff = {COMPRESSION_ZSTD, .tile_side = 4096}}, NULL);
    return report_end(&table);
}
