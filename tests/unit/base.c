#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/base/shell.h"
#include "proto/base/suggest.h"
#include "proto/base/table.h"
#include "proto/base/units.h"
#include "tests/unit/unit.h"

TEST(sizes_are_read_as_people_write_them)
{
    static const struct {
        const char *text;
        uint64_t bytes;
    } good[] = {{"500M", 500 << 20}, {"2 GiB", 2ULL << 30}, {"1.5k", 1536}, {"3MB", 3000000}};
    static const char *const bad[] = {"", "G", "-1M", "5 parsecs", "1e30", "nan", "0"};
    uint64_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(units_parse_size(good[i].text, &bytes));
        assert_int_equal(bytes, good[i].bytes);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(units_parse_size(bad[i], &bytes));
}

TEST(durations_are_seconds_unless_they_say_otherwise)
{
    uint64_t milliseconds = 0;
    assert_true(units_parse_duration("0.5", &milliseconds));
    assert_int_equal(milliseconds, 500);
    assert_true(units_parse_duration("10 min", &milliseconds));
    assert_int_equal(milliseconds, 600000);
    assert_false(units_parse_duration("soon", &milliseconds));
}

TEST(paths_are_handled_as_text)
{
    struct arena arena = {0};
    assert_string_equal(path_normalize(&arena, "/a/./b//../c"), "/a/c");
    assert_string_equal(path_folder(&arena, "/a"), "/");
    assert_string_equal(path_folder(&arena, "a"), "");
    assert_string_equal(path_resolve(&arena, "a", "/b"), "/b");
    assert_string_equal(path_relative(&arena, "/a/build", "/a/b/c"), "../b/c");
    arena_close(&arena);
}

TEST(any_arguments_survive_quoting)
{
    static const char alphabet[] = "a '\"\\\n\r\t#$~=*\xc3";
    uint64_t seed = random_seed();
    for (int round = 0; round < 5000; round++) {
        struct arena arena = {0};
        struct strings arguments = {0};
        for (size_t left = 1 + random_below(&seed, 4); left > 0; left--) {
            char *word = ARENA_NEW(&arena, char, 6);
            for (size_t size = random_below(&seed, 6); size > 0; size--)
                word[size - 1] = alphabet[random_below(&seed, sizeof alphabet - 1)];
            VEC_PUSH(&arena, &arguments, word);
        }
        struct shell_reader reader = {.rest = slice_of(shell_join(&arena, &arguments))};
        struct strings words = {0};
        assert_null(shell_read_line(&reader, &arena, &words));
        assert_int_equal(words.count, arguments.count);
        for (size_t i = 0; i < words.count && i < arguments.count; i++)
            assert_string_equal(words.items[i], arguments.items[i]);
        arena_close(&arena);
    }
}

TEST(a_table_agrees_with_an_array)
{
    enum { KEYS = 500 };
    static bool is_there[KEYS];
    struct table table = {0};
    uint64_t seed = random_seed();
    for (int round = 0; round < 20000; round++) {
        const size_t key = random_below(&seed, KEYS);
        assert_ptr_equal(table_get(&table, SLICE_OVER(key)), is_there[key] ? &is_there[key] : NULL);
        is_there[key] = random_below(&seed, 2) == 0;
        if (is_there[key])
            table_put(&table, SLICE_OVER(key), &is_there[key]);
        else
            table_remove(&table, SLICE_OVER(key));
    }
    table_close(&table);
}

TEST(only_a_near_name_is_suggested)
{
    static const char *const words[] = {"stats", "status", "verify"};
    const struct strings names = strings_over(words, COUNT_OF(words));
    struct arena arena = {0};
    assert_string_equal(suggest_nearest(&arena, "verfiy", &names), "; did you mean 'verify'?");
    assert_string_equal(suggest_nearest(&arena, "compile", &names), "");
    arena_close(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_read_as_people_write_them),
        cmocka_unit_test(durations_are_seconds_unless_they_say_otherwise),
        cmocka_unit_test(paths_are_handled_as_text),
        cmocka_unit_test(any_arguments_survive_quoting),
        cmocka_unit_test(a_table_agrees_with_an_array),
        cmocka_unit_test(only_a_near_name_is_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
