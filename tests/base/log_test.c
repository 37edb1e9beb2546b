#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "log.h"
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_players_text_cannot_forge_a_line),
        cmocka_unit_test(a_long_entry_is_cut_and_says_so),
        cmocka_unit_test(a_line_on_stderr_has_the_time_and_the_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
