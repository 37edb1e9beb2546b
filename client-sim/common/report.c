#include "report.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define LINE_COLUMNS 118
#define NAME_COLUMNS 28

void report_check(report *out, const char *name, bool ok, const char *format, ...) {
    check added = {.heading = out->heading, .name = name, .outcome = ok ? CHECK_PASSED : CHECK_FAILED};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(added.detail, sizeof added.detail, format, arguments);
    va_end(arguments);
    array_push(&out->checks, added);
}

void report_skip(report *out, const char *name, const char *reason) {
    check added = {.heading = out->heading, .name = name, .outcome = CHECK_SKIPPED};
    snprintf(added.detail, sizeof added.detail, "%s", reason);
    array_push(&out->checks, added);
}

size_t report_count(const report *checks, check_outcome outcome) {
    size_t count = 0;
    for (size_t i = 0; i < checks->checks.count; i++) {
        count += checks->checks.items[i].outcome == outcome;
    }
    return count;
}

/* The cursor is at `indent`, and so is the start of each further line. */
static void print_wrapped(const char *text, int indent) {
    const size_t width = (size_t)(LINE_COLUMNS - indent);
    const char *space;
    while (strlen(text) > width && (space = memrchr(text, ' ', width + 1))) {
        printf("%.*s\n%*s", (int)(space - text), text, indent, "");
        text = space + 1;
    }
    puts(text);
}

void report_print(const report *checks) {
    static const char *const marks[] = {[CHECK_PASSED] = "ok", [CHECK_FAILED] = "FAIL", [CHECK_SKIPPED] = "skip"};
    const char *heading = NULL;
    for (size_t i = 0; i < checks->checks.count; i++) {
        const check *item = &checks->checks.items[i];
        if (item->heading != heading) {
            heading = item->heading;
            printf("\n%s\n", heading);
        }
        print_wrapped(item->detail, printf("  %-6s%-*s", marks[item->outcome], NAME_COLUMNS, item->name));
    }
    printf("\n%zu checks passed, %zu failed, %zu skipped.\n", report_count(checks, CHECK_PASSED),
           report_count(checks, CHECK_FAILED), report_count(checks, CHECK_SKIPPED));
}

void report_add_json(const report *checks, json_t *result) {
    json_t *made = json_array(), *skipped = json_array();
    for (size_t i = 0; i < checks->checks.count; i++) {
        const check *item = &checks->checks.items[i];
        if (item->outcome == CHECK_SKIPPED) {
            json_array_append_new(skipped, json_pack("{s:s, s:s}", "name", item->name, "detail", item->detail));
        } else {
            json_array_append_new(made, json_pack("{s:s, s:b, s:s}", "name", item->name, "ok",
                                                  item->outcome == CHECK_PASSED, "detail", item->detail));
        }
    }
    json_object_set_new(result, "checks", made);
    json_object_set_new(result, "skipped", skipped);
}

void report_free(report *checks) {
    array_free(&checks->checks);
}

/* A path or a script's message can hold any bytes, and JSON only UTF-8. */
json_t *report_text(const char *text) {
    json_t *sound = json_string(text);
    if (sound) {
        return sound;
    }
    char *ascii = memory_copy_text(text);
    for (char *c = ascii; *c; c++) {
        if ((unsigned char)*c > '~') {
            *c = '?';
        }
    }
    sound = json_string(ascii);
    free(ascii);
    return sound;
}

int report_conclude(json_t *result, bool as_json, const failure *why) {
    result = result ? result : json_object();
    json_object_set_new(result, "ok", json_boolean(!has_failed(why)));
    if (has_failed(why)) {
        json_object_set_new(result, "error", report_text(why->text));
        fprintf(stderr, "terrane-sim: %s\n", why->text);
    }
    if (as_json) {
        json_dumpf(result, stdout, JSON_REAL_PRECISION(15));
        putchar('\n');
    }
    json_decref(result);
    return has_failed(why) ? EXIT_FAILURE : EXIT_SUCCESS;
}
