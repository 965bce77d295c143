/* The entry points that a manifest finds in a Slang file. */
#include "client/sets/manifest/entry_points.h"
#include "client/includes/lexer.h"
#include "proto/base/mem.h"
#include "tests/unit/unit.h"

#include <string.h>

static void assert_found(const char *text, const char *expected)
{
    struct arena arena = {0};
    struct buf list = {0};
    const struct entry_points found = entry_points_find(&arena, slice_of(text));
    for (size_t i = 0; i < found.count; i++)
        buf_printf(&list, "%s:%s:%s ", found.items[i].name, found.items[i].stage,
                   found.items[i].extension);
    assert_string_equal(arena_take(&arena, &list).data, expected);
    arena_close(&arena);
}

TEST(each_spelling_of_the_attribute_counts)
{
    assert_found("[shader(\"vertex\")]\r\nVSOutput vertexMain(VSInput input) { return f(a[1]); }\n"
                 "[[ shader ( \"fragment\" ) ]] [earlydepthstencil]\n"
                 "public vector<float, (2 + 2)> shade /* ( */ () : SV_Target {}\n"
                 "[numthreads(8, N[0], 1), shader(\"mesh\")] void m<let N : int>() {}\n"
                 "[numthreads(1, 1, 1)] void sum() {}\n"
                 "[ForceInline] float helper() {}\n",
                 "vertexMain:vertex:vert shade:fragment:frag m:mesh:mesh sum:compute:comp ");
}

TEST(what_the_compiler_does_not_see_is_skipped)
{
    assert_found("// [shader(\"vertex\")] void a() {}\n"
                 "/* [shader(\"vertex\")]\n void b() {} */\n"
                 "#define ENTRY \\\r\n [shader(\"vertex\")] void c()\n"
                 "#if 0 // old\n#ifdef X\n#else\n#endif\n[shader(\"vertex\")] void d() {}\n"
                 "#else\n[shader(\"miss\")] void e() { printf(\"\\\"[numthreads(1)] f()\"); }\n"
                 "#endif\n",
                 "e:miss:rmiss ");
}

TEST(a_function_that_is_written_twice_counts_once)
{
    assert_found("#if 0 || A\n[shader(\"hull\")] void h() {}\n#else\n"
                 "[shader(\"hull\")] void h(int x) {}\n#endif\n",
                 "h:hull:tesc ");
}

TEST(any_text_is_read_to_its_end)
{
    static const char *const parts[] = {"[",  "]",  "(",  ")",   "shader", "numthreads", "\"", "\\",
                                        "\n", "/*", "//", "#if", " 0",     "\"a\"",      "<",  "f"};
    uint64_t seed = random_seed();
    for (int round = 0; round < 20000; round++) {
        struct arena arena = {0};
        struct buf text = {0};
        for (size_t left = random_below(&seed, 20); left > 0; left--)
            buf_puts(&text, parts[random_below(&seed, COUNT_OF(parts))]);
        const struct entry_points found = entry_points_find(&arena, buf_slice(&text));
        for (size_t i = 0; i < found.count; i++)
            assert_true(strlen(found.items[i].name) > 0 &&
                        slice_contains(lexer_join_lines(&arena, buf_slice(&text)),
                                       slice_of(found.items[i].name)));
        buf_close(&text);
        arena_close(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spelling_of_the_attribute_counts),
        cmocka_unit_test(what_the_compiler_does_not_see_is_skipped),
        cmocka_unit_test(a_function_that_is_written_twice_counts_once),
        cmocka_unit_test(any_text_is_read_to_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
