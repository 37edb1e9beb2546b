/* Limits, freezing and repeatability. */
#include "rules_rig.h"

#include <stdio.h>

static void nothing_gets_round_the_instruction_limit(void **state) {
    static const char *const endless[] = {
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "local function f() return f() end f()",
        "pcall(string.rep, '', 1 << 62)",
        "table.move({}, 1, 1 << 62, 2)",
        "table.move({}, math.maxinteger - 2000000, math.maxinteger - 1, 1)",
        "table.concat(setmetatable({}, { __index = type }), '', 1, 1 << 62)",
        "table.unpack({}, 1, 1 << 40)",
        "local t = {} for i = 1, 1e5 do table.insert(t, 1, i) end",
        "local t = {} for i = 1, 1e5 do t[i] = i end while t[1] do table.remove(t, 1) end",
        "local t = {} for i = 1, 1e5 do t[i] = -i end table.sort(t)",
        "local t = {} for i = 1, 1e4 do t[i] = i end for _ in next, t do end",
        "local s = ('a'):rep(6e4) for _ = 1, 1e3 do utf8.len(s) end",
        "local s = ('a'):rep(6e4) s:find(('a'):rep(3e4) .. 'b', 1, true)",
        "pcall(string.find, ('a'):rep(40), ('a?'):rep(40) .. ('a'):rep(40))",
        "string.match(('a'):rep(1000), '.-.-.-.-b')",
        "string.gsub(('('):rep(6e4), '%b()', '')",
        "for _ in string.gmatch(('a'):rep(6e4), '[a]*b') do end",
        "for _ = 1, 1e3 do terrane.find(player, 300, 'gate') end",
    };
    for (size_t i = 0; i < COUNT_OF(endless); i++) {
        rig_assert_fails(*state, "", endless[i], "instruction");
    }
}

/* Comparing these strings is one instruction, and 60,000 calls of strcoll. */
static void slow_instructions_end_too(void **state) {
    rig_assert_fails(*state, "", "local a = ('\\0'):rep(6e4) local b = a .. 'x' while a < b do pcall(error) end",
                     "500 ms of processor time");
}

static void ordinary_work_fits_in_the_limits(void **state) {
    rig *r = *state;
    assert_string_equal(rig_run(r, "local n = 0 for i = 1, 400000 do n = n + 1 end return n"), "400000");
    assert_string_equal(rig_run(r, "return #(' ' .. ('x'):rep(254) .. ' '):match('^%s*(.-)%s*$')"), "254");
    assert_string_equal(rig_run(r, "return { ('/give wood 12'):match('^/(%a+)%s+(%a+)%s+(%d+)$') }"),
                        "[\"give\",\"wood\",\"12\"]");
    assert_string_equal(rig_run(r, "local n = 0 for _ in ('ab '):rep(5000):gmatch('%S+') do n = n + 1 end return n"),
                        "5000");
    assert_string_equal(rig_run(r, "return ('%5.1f%% %s'):format(2.25 * 2, 'p')"), "\"  4.5% p\"");
}

static void memory_is_limited_and_the_next_handler_starts_afresh(void **state) {
    rig *r = *state;
    const char *hoard = "local s, t = ('x'):rep(6e4), {} for i = 1, 1e3 do pcall(function() t[i] = s .. i end) end";
    rig_assert_fails(r, "", hoard, "rules/main.lua:2: passed the memory limit of 16 MiB");
    testing_assert_contains(rig_text(&r->log), "stack traceback:");
    rig_assert_fails(r, "", "local s = 'x' while true do s = s .. s end", "65536 bytes in a string");
    rig_assert_fails(r, "", "pcall(string.rep, 'x', 1 << 40)", "65536 bytes in a string");
    rig_assert_fails(r, "", "local function f() return 1 + f() end pcall(f)", "passed the");
    rig_assert_fails(r, "", "return select('#', table.unpack({}, 1, 5000))", "more than 4096 results");

    rig_run(r, "local s = ('x'):rep(6e4) for i = 1, 200 do local _ = s .. i end return true"); /* 12 MB. */
    for (int i = 0; i < 3; i++) {
        assert_string_equal(rig_do(r, "test"), "true");
    }
}

static void what_reaches_outside_is_absent(void **state) {
    static const char *const names[] = {"io",      "os",     "debug",  "load",   "dofile",        "coroutine",
                                        "package", "xpcall", "rawset", "rawget", "collectgarbage"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char body[64];
        snprintf(body, sizeof body, "return %s", names[i]);
        rig_assert_fails(*state, "", body, "is not available to rules");
    }
    rig_assert_fails(*state, "", "return ('').dump", "unknown name 'string.dump'");
    rig_assert_fails(*state, "", "math.randomseed(1)", "unknown name 'math.randomseed'");
    rig_assert_fails(*state, "", "setmetatable({}, { __gc = print })", "cannot use the metamethod __gc");
    rig_assert_fails(*state, "", "setmetatable({}, { __mode = 'k' })", "cannot use the metamethod __mode");
    testing_assert_contains(rig_try_rules(*state, "\x1bLua"), "rules/main.lua: attempt to load a binary chunk");
}

static void no_address_shows(void **state) {
    assert_string_equal(rig_run(*state, "return { tostring({}), tostring(print), ('%s'):format({}) }"),
                        "[\"table\",\"function\",\"table\"]");
    rig_assert_fails(*state, "", "return ('%10p'):format('')", "cannot use %p");
    rig_assert_fails(*state, "", "error(setmetatable({}, { __tostring = function() while true do end end }))",
                     "rules/main.lua:2: raised a table value");
}

static void tables_made_while_loading_are_frozen(void **state) {
    static const char *const attempts[][2] = {
        {"", "counter = 1"},
        {"counter = 0", "counter = 1"},
        {"local t = { n = 0 }", "t.n = 1"},
        {"local t = { { {} } }", "t[1][1].n = 1"},
        {"local t = { 1 }", "table.insert(t, 2)"},
        {"local t = { 1 }", "table.remove(t)"},
        {"local t = { 2, 1 }", "table.sort(t)"},
        {"local t = {}", "table.move({ 1 }, 1, 1, 1, t)"},
        {"local t = {}", "setmetatable(t, {})"},
        {"local t = setmetatable({}, { n = 0 })", "getmetatable(t).n = 1"},
        {"local t = setmetatable({}, { __index = { inner = {} } })", "t.inner.n = 1"},
        {"local t = setmetatable({}, { __index = function(self) self.n = 1 end })", "return t.n"},
        {"local t = {} local function get() return t end", "get().n = 1"},
        {"", "string.n = 1"},
        {"", "terrane.refuse = nil"},
        {"", "_ENV.n = 1"},
        {"string.kept = {} string = nil", "local kept = ('').kept kept.n = 1"},
    };
    for (size_t i = 0; i < COUNT_OF(attempts); i++) {
        rig_assert_fails(*state, attempts[i][0], attempts[i][1], "frozen");
    }
    assert_string_equal(rig_run(*state, "return { getmetatable(''), getmetatable(player), getmetatable(_G) }"),
                        "[false,false,false]");
    testing_assert_contains(rig_try_rules(*state, "words = ('a b'):gmatch('%a')"), "an iterator");
    testing_assert_contains(rig_try_rules(*state, "keys = pairs({ 1 })"), "an iterator");
}

static void frozen_tables_read_as_before(void **state) {
    const char *before = "local list, map = { 5, 6, 7 }, { b = 2, a = 1 } "
                         "local Item = {} Item.__index = Item function Item:twice() return 2 * self.n end "
                         "Item.__add = function(a, b) return a.n + b.n end "
                         "local old = setmetatable({ n = 4 }, Item)";
    const char *body = "local sum = 0 for _, n in ipairs(list) do sum = sum + n end "
                       "for _, n in pairs(map) do sum = sum + n end "
                       "local new = setmetatable({ n = 10 }, Item) "
                       "return { #list, sum, table.concat(list), (next(map)), map, old:twice(), new:twice(), "
                       "old + new, getmetatable(new) == Item, ('a'):upper() }";
    assert_string_equal(rig_run_after(*state, before, body), "[3,21,\"567\",\"a\",{a=1,b=2},8,20,14,true,\"A\"]");
}

static void a_file_level_local_cannot_carry_state(void **state) {
    rig *r = *state;
    const char *before = "local count, kept, nan = 0, nil, 0 / 0 "
                         "terrane.on_action('look', {}, function() return { count, kept == nil, nan ~= nan } end)";
    rig_assert_fails(r, before, "count = count + 1 player.score = 5", "changed 'count'");
    assert_string_equal(rig_do(r, "look"), "[0,true,true]");
    rig_assert_fails(r, before, "kept = player", "changed 'kept'");
    assert_string_equal(rig_do(r, "look"), "[0,true,true]");
    rig_assert_fails(r, before, "count = 0.0", "changed 'count'");
    assert_string_equal(rig_run_after(r, before, "count = 9 terrane.refuse('no')"), "refused: no");
    assert_string_equal(rig_do(r, "look"), "[0,true,true]");
    assert_string_equal(rig_run(r, "return player.score"), "0");
}

static void pairs_and_next_go_in_order_of_key(void **state) {
    const char *body = "local t = { b = 1, a = 1, ab = 1, [10] = 1, [-2] = 1, [0.5] = 1, [true] = 1 } "
                       "local by_pairs, by_next = {}, {} "
                       "for k in next, t do by_next[#by_next + 1] = k end "
                       "for k in pairs(t) do by_pairs[#by_pairs + 1] = k t.ab = nil end "
                       "return { by_next, by_pairs }";
    assert_string_equal(rig_run(*state, body), "[[-2,10,0.5,\"a\",\"ab\",\"b\",true],[-2,10,0.5,\"a\",\"b\",true]]");
    rig_assert_fails(*state, "", "pairs({ [{}] = 1 })", "no fixed order");
}

static void sorting_is_stable_for_any_length(void **state) {
    const char *body = "for count = 0, 40 do local t = {} "
                       "  for i = 1, count do t[i] = { key = math.random(4), at = i } end "
                       "  table.sort(t, function(a, b) return a.key < b.key end) "
                       "  assert(#t == count) "
                       "  for i = 2, count do local a, b = t[i - 1], t[i] "
                       "    assert(a.key < b.key or (a.key == b.key and a.at < b.at)) end "
                       "end "
                       "local t = { 3, 1, 2 } table.sort(t) return t";
    assert_string_equal(rig_run(*state, body), "[1,2,3]");
}

static void random_numbers_depend_only_on_object_and_time(void **state) {
    rig *r = *state;
    const char *body = "return { math.random(1 << 60), math.random() }";
    char *first = memory_copy_text(rig_run(r, body));
    assert_string_equal(rig_do(r, "test"), first);
    assert_string_equal(rig_run_after(r, "math.random()", body), first);
    rig_player bob = {0};
    rig_join(r, &bob, "bob");
    assert_string_not_equal(rig_act(r, &bob, (world_action){.name = "test"}), first);
    rig_leave(r, &bob);
    rig_advance(r, 1);
    assert_string_not_equal(rig_do(r, "test"), first);
    free(first);

    /* Each of three counts has mean 1,000 and deviation 26. */
    const char *spread = "local seen = { [-1] = 0, [0] = 0, [1] = 0 } "
                         "for _ = 1, 3000 do local n, x = math.random(-1, 1), math.random() "
                         "  seen[n] = seen[n] + 1 assert(x >= 0 and x < 1) end "
                         "return math.min(seen[-1], seen[0], seen[1]) > 880";
    assert_string_equal(rig_run(r, spread), "true");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_gets_round_the_instruction_limit),
        cmocka_unit_test(slow_instructions_end_too),
        cmocka_unit_test(ordinary_work_fits_in_the_limits),
        cmocka_unit_test(memory_is_limited_and_the_next_handler_starts_afresh),
        cmocka_unit_test(what_reaches_outside_is_absent),
        cmocka_unit_test(no_address_shows),
        cmocka_unit_test(tables_made_while_loading_are_frozen),
        cmocka_unit_test(frozen_tables_read_as_before),
        cmocka_unit_test(a_file_level_local_cannot_carry_state),
        cmocka_unit_test(pairs_and_next_go_in_order_of_key),
        cmocka_unit_test(sorting_is_stable_for_any_length),
        cmocka_unit_test(random_numbers_depend_only_on_object_and_time),
    };
    return cmocka_run_group_tests(tests, rig_open_small_world, rig_close);
}
