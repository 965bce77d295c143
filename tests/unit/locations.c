/* The places in messages of the compilers that the end-to-end tests may lack. */
#include "client/sets/locations.h"
#include "tests/unit/unit.h"

static void assert_first(const char *text, const char *file, uint32_t line, uint32_t column,
                         const char *said)
{
    struct arena arena = {0};
    const struct locations locations = locations_find(&arena, slice_of(text), DIAGNOSTIC_ERROR);
    const struct location first = locations_first_of(&locations, DIAGNOSTIC_ERROR);
    assert_string_equal(first.file, file);
    assert_int_equal(first.line, line);
    assert_int_equal(first.column, column);
    assert_true(slice_equal(first.text, slice_of(said)));
    arena_close(&arena);
}

TEST(dxc_gives_a_column_and_repeats_the_line)
{
    assert_first("In file included from a.hlsl:1:\r\n"
                 "C:\\my shaders\\b.hlsli:2:1: warning: unused\r\n"
                 "C:\\my shaders\\b.hlsli:12:7: error: use of undeclared identifier 'x'\r\n"
                 "    y ? a:1: x;\r\n",
                 "C:\\my shaders\\b.hlsli", 12, 7, "use of undeclared identifier 'x'");
}

TEST(slang_has_two_forms)
{
    assert_first("lit (2).slang(4): error 30015: undefined identifier 'x'.\n", "lit (2).slang", 4,
                 0, "undefined identifier 'x'.");
    assert_first("warning[E41016]: unused\n --> a.slang:1:2\n"
                 "error[E30015]: undefined identifier\n  --> lit.slang:14:12\n   |\n14 | x;\n",
                 "lit.slang", 14, 12, "undefined identifier");
}

TEST(a_phrase_is_not_taken_for_a_file)
{
    struct arena arena = {0};
    const struct slice text = SLICE("ERROR: Linking compute stage: Missing entry point\n"
                                    "ERROR: 2 compilation errors.  No code generated.\n");
    assert_int_equal(locations_find(&arena, text, DIAGNOSTIC_ERROR).count, 0);
    arena_close(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dxc_gives_a_column_and_repeats_the_line),
        cmocka_unit_test(slang_has_two_forms),
        cmocka_unit_test(a_phrase_is_not_taken_for_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
