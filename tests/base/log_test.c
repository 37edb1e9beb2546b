#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "log_limit.h"
#include "testing.h"

typedef struct {
    log_level level;
    char text[10000];
} entry;

static void keep_entry(void *context, log_level level, const char *line) {
    entry *last = context;
    last->level = level;
    snprintf(last->text, sizeof last->text, "%s", line);
}

static void a_players_text_cannot_forge_a_line(void **state) {
    (void)state;
    entry last = {0};
    log_redirect(keep_entry, &last);
    log_warning("%s left", "zo\u00eb\nerror\r\x1b[2J\xc2\x85\xff");
    log_redirect(NULL, NULL);
    assert_int_equal(last.level, LOG_LEVEL_WARNING);
    assert_string_equal(last.text, "zo\u00eb\\nerror\\x0d\\x1b[2J\\xc2\\x85\\xff left");
}

static void a_long_entry_is_cut_and_says_so(void **state) {
    (void)state;
    char bells[5000] = "";
    memset(bells, '\a', sizeof bells - 1);
    entry last = {0};
    log_redirect(keep_entry, &last);
    log_error("%s", bells);
    log_redirect(NULL, NULL);
    assert_string_equal(last.text + 4 * 2043, "\\x07...");
}

static void a_line_on_stderr_has_the_time_and_the_level(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const int saved = dup(STDERR_FILENO);
    dup2(ends[1], STDERR_FILENO);
    log_info("%d players", 3);
    dup2(saved, STDERR_FILENO);
    close(saved);
    close(ends[1]);
    char line[100] = "";
    assert_true(read(ends[0], line, sizeof line - 1) > 0);
    close(ends[0]);

    regex_t shape;
    assert_int_equal(regcomp(&shape, "^[0-9-]{10}T[0-9:]{8}\\.[0-9]{3}Z info 3 players\n$", REG_EXTENDED), 0);
    assert_int_equal(regexec(&shape, line, 0, NULL, 0), 0);
    regfree(&shape);
}

static void a_flood_of_one_kind_is_cut_and_counted_and_hides_no_other(void **state) {
    (void)state;
    static const char joined[] = "%s joined", left[] = "%s left";
    log_limit limit = {0};
    int admitted = 0;
    for (int i = 0; i < 1000; i++) {
        admitted += log_limit_admits(&limit, LOG_LEVEL_INFO, joined, 5000);
    }
    assert_int_equal(admitted, 200);
    assert_true(log_limit_admits(&limit, LOG_LEVEL_INFO, left, 5000));
    assert_true(log_limit_admits(&limit, LOG_LEVEL_ERROR, joined, 5000));

    const char *format;
    assert_int_equal(log_limit_take_report(&limit, 5999, &format), 0);
    assert_int_equal(log_limit_take_report(&limit, 6000, &format), 800);
    assert_ptr_equal(format, joined);
    for (int i = 0; i < 1000; i++) {
        admitted += log_limit_admits(&limit, LOG_LEVEL_INFO, joined, 6000);
    }
    assert_int_equal(admitted, 220);
    assert_int_equal(limit.dropped, 1780);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_players_text_cannot_forge_a_line),
        cmocka_unit_test(a_flood_of_one_kind_is_cut_and_counted_and_hides_no_other),
        cmocka_unit_test(a_long_entry_is_cut_and_says_so),
        cmocka_unit_test(a_line_on_stderr_has_the_time_and_the_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
