#include <math.h>
#include <string.h>

#include "command.h"
#include "json_line.h"
#include "testing.h"

static slice slice_of(const char *text) {
    return (slice){(const uint8_t *)text, strlen(text)};
}

static void assert_wrong_usage(const char *text, const char *part_of_error) {
    command_line line;
    problem why;
    assert_false(command_line_parse(slice_of(text), &line, &why));
    testing_assert_contains(why.text, part_of_error);
    assert_true(slice_is_text(slice_of(why.text)));
    assert_null(strchr(why.text, '\n'));
    command_line_free(&line);
}

static void quotes_hold_spaces_in_a_word_or_a_value(void **state) {
    (void)state;
    const char *expected[] = {"set", "old well", "a=b c", "d=e\n", "f=[\"g\"]", "h=i=\"j\"", ""};
    word_list words = {0};
    problem why;
    assert_true(
        words_split(slice_of(" set\t\"old well\"  \"a=b c\" d=\"e\\n\" f=[\"g\"] h=i=\"j\" \"\"\r"), &words, &why));
    assert_int_equal(words.count, COUNT_OF(expected));
    for (size_t i = 0; i < words.count; i++) {
        assert_string_equal(words.items[i], expected[i]);
    }
    words_free(&words);
}

static void any_words_survive_being_joined_and_split(void **state) {
    (void)state;
    const char *pieces[] = {"a", " ", "\"", "=", "\\", "\n", "\r", "\t", "\x01", "é", "[", "-"};
    testing_random random = {7};
    for (int round = 0; round < 2000; round++) {
        char sent[4][16] = {{0}};
        buffer line = {0};
        for (size_t i = 0; i < COUNT_OF(sent); i++) {
            for (int64_t left = testing_between(&random, 0, 6); left > 0; left--) {
                strncat(sent[i], pieces[testing_next(&random) % COUNT_OF(pieces)], 2);
            }
            assert_true(words_append(&line, sent[i]));
        }
        assert_null(memchr(line.data, '\n', line.size));
        word_list words = {0};
        problem why;
        assert_true(words_split(buffer_slice(&line), &words, &why));
        assert_int_equal(words.count, COUNT_OF(sent));
        for (size_t i = 0; i < COUNT_OF(sent); i++) {
            assert_string_equal(words.items[i], sent[i]);
        }
        words_free(&words);
        buffer_free(&line);
    }
}

static void a_malformed_line_is_refused(void **state) {
    (void)state;
    assert_wrong_usage("", "no command");
    assert_wrong_usage("object \"well", "at byte 8 is not a whole JSON string");
    assert_wrong_usage("object \"a\\u0000b\"", "not a whole JSON string");
    assert_wrong_usage("object \"a\"b", "needs a space after it");
    assert_wrong_usage("object \xff", "not UTF-8");
    assert_wrong_usage("object \"\"", "ID is empty");
}

static void an_unknown_command_gets_a_suggestion(void **state) {
    (void)state;
    assert_wrong_usage("spwan box", "unknown command 'spwan'; did you mean 'spawn'?");
    assert_wrong_usage("time", "did you mean 'time advance'?");
    assert_wrong_usage("timers all", "unknown command 'timers all'; did you mean 'timers parked'?");
    assert_wrong_usage("\"xyzzy\\nplugh\"", "'help' lists the commands");
    assert_wrong_usage("xéééééééééééééééééééééééééééééééééééééééééééééééé", "é...'");
}

static void a_missing_or_extra_argument_shows_the_usage(void **state) {
    (void)state;
    assert_wrong_usage("find box 0 0", "RADIUS is missing; usage: find KIND X Z RADIUS");
    assert_wrong_usage("move well 1 2 3 4 5", "ROLL is missing; usage: move ID X Y Z [YAW [PITCH ROLL]]");
    assert_wrong_usage("set well", "usage: set ID PROP=VALUE...");
    assert_wrong_usage("regions 1", "usage: regions [RX RZ]");
    assert_wrong_usage("health now", "unexpected 'now'; usage: health");
    assert_wrong_usage("set well open", "expected PROP=VALUE, not 'open'");
    assert_wrong_usage("speed ann 5 ghoul", "expected 'ghost'");
}

static void a_bad_number_is_refused_by_its_name(void **state) {
    (void)state;
    const char *junk[] = {"nan", "-inf", "1e999", "1e", "0x10", "1,5", "12m", "-", "\"\"", "\" 1\"", "1000000000.1"};
    for (size_t i = 0; i < COUNT_OF(junk); i++) {
        char text[64];
        snprintf(text, sizeof text, "height 0 %s", junk[i]);
        assert_wrong_usage(text, "Z must be a number of metres");
        snprintf(text, sizeof text, "spawn box 0 %s 0", junk[i]);
        assert_wrong_usage(text, "Y must be 'ground' or a number of metres");
    }
    assert_wrong_usage("height ground 0", "X must be");
    assert_wrong_usage("cell 0.5 0", "CX must be a whole number");
    assert_wrong_usage("region 0 4294967296", "RZ must be");
    assert_wrong_usage("find any 0 0 -1", "RADIUS must be");
    assert_wrong_usage("time advance -1", "SECONDS must be");
    assert_wrong_usage("speed ann 2001", "from 0 to 2000, not '2001'");
    assert_wrong_usage("move well 0 0 0 nan", "YAW must be");
}

static void every_example_in_the_help_is_a_use_of_its_command(void **state) {
    (void)state;
    size_t count;
    const admin_command *commands = command_table(&count);
    for (size_t i = 0; i < count; i++) {
        command_line line;
        problem why;
        assert_true(command_line_parse(slice_of(commands[i].example), &line, &why));
        assert_ptr_equal(line.command, &commands[i]);
        assert_true((commands[i].run != NULL) != (commands[i].transact != NULL));
        command_line_free(&line);
    }
}

static void numbers_are_printed_short_and_read_back_exactly(void **state) {
    (void)state;
    buffer out = {0};
    json_t *value = json_pack("{s[ffff] s{}}", "a\"", 0.1, -3.0, 1 / 65536.0, 1e300, "b");
    json_line_append(&out, value);
    buffer_append(&out, "", 1);
    assert_string_equal((char *)out.data, "{\"a\\\"\":[0.1,-3.0,1.52587890625e-05,1e+300],\"b\":{}}");
    json_decref(value);

    testing_random random = {3};
    for (int i = 0; i < 20000; i++) {
        const double metres = ldexp((double)testing_between(&random, -65536000000000, 65536000000000), -16);
        value = json_real(metres);
        out.size = 0;
        json_line_append(&out, value);
        buffer_append(&out, "", 1);
        assert_true(strtod((char *)out.data, NULL) == metres);
        json_decref(value);
    }
    buffer_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quotes_hold_spaces_in_a_word_or_a_value),
        cmocka_unit_test(any_words_survive_being_joined_and_split),
        cmocka_unit_test(a_malformed_line_is_refused),
        cmocka_unit_test(an_unknown_command_gets_a_suggestion),
        cmocka_unit_test(a_missing_or_extra_argument_shows_the_usage),
        cmocka_unit_test(a_bad_number_is_refused_by_its_name),
        cmocka_unit_test(every_example_in_the_help_is_a_use_of_its_command),
        cmocka_unit_test(numbers_are_printed_short_and_read_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
