/* Which pairs of requests have one essence, and the budget that limits the search for them. */
#include "daemon/dedupe/essence.h"
#include "daemon/dedupe/budget.h"
#include "proto/base/mem.h"
#include "tests/unit/unit.h"

struct side {
    const char *source;
    const char *define; /* or null */
};

struct pair {
    struct side sides[2];
    enum dialect dialect;
};

#define EDIT(before, after)                        \
    {                                              \
        .sides = { {before, NULL}, {after, NULL} } \
    }
#define DEFINES(source, first, second)                 \
    {                                                  \
        .sides = { {source, first}, {source, second} } \
    }
#define SKIPPED(text) EDIT("#if 0\n#endif\n", "#if 0\n" text "\n#endif\n")
#define WHEN(condition) EDIT("#if " condition "\na\n#endif\n", "#if " condition "\nb\n#endif\n")

static bool are_equivalent(const struct pair *pair)
{
    struct outline_cache cache = {0};
    struct arena arena = {0};
    struct slice fields[2];
    bool has_refusal = false;
    for (size_t i = 0; i < 2; i++) {
        const struct side *side = &pair->sides[i];
        struct content content = {slice_of(side->source), hash_of(slice_of(side->source)), 0};
        struct request request = {.dialect = pair->dialect,
                                  .product = PRODUCT_MODULE,
                                  .path_effect = "",
                                  .defines = strings_over(&side->define, side->define != NULL)};
        VEC_PUSH(&arena, &request.files, (struct request_file){.content = &content});
        struct essence essence;
        has_refusal |= essence_find(&essence, &cache, &arena, &request, "toolchain") != NULL;
        fields[i] = arena_take(&arena, &essence.fields);
    }
    const bool are_equal = !has_refusal && slice_equal(fields[0], fields[1]);
    arena_close(&arena);
    outline_cache_close(&cache);
    return are_equal;
}

static void assert_all(const struct pair *pairs, size_t count, bool expected)
{
    for (size_t i = 0; i < count; i++) {
        if (are_equivalent(&pairs[i]) != expected)
            fail_msg("pair %zu: %s", i, pairs[i].sides[1].source);
    }
}

TEST(what_cannot_matter_is_left_out)
{
    static const struct pair pairs[] = {
        EDIT("a b\n", "// x\n\na /* y\n */  b // z\r\n"),
        EDIT("#version 450\n", "#version 450 // a #version\n// caf\xc3\xa9\n"),
        EDIT("#define A \\\n 1 /* x */\n", "#define A \\\n   1\n"),
        SKIPPED("1.5f 0xffu 1e-3 \"text\"\n#error no\n#if X\n#else\n#endif\n#unknown"),
        WHEN("1 + 2 * 3 != 7 || (8 >> 1) / 2 % 3 == 1 || !~-1 == 0 || defined X || Y"),
        WHEN("defined(__LIGHT_H__)"),
        EDIT("#if 1\n#elif X(\na\n#else\na\n#endif\n", "#if 1\n#elif X(\nb\n#else\nb\n#endif\n"),
        DEFINES("a // N\n#if 0\nN\n#endif\n", "N=1", NULL),
        DEFINES("#define UNUSED N __FILE__\n", "N=\"text\"", "N=2"),
        DEFINES("#define CAT(a, b) a##b\nCAT(A, 1)\n", "B1=1", "B1=2"),
        DEFINES("__LINE__\n", "N=1", "N=2"),
    };
    assert_all(pairs, COUNT_OF(pairs), true);
}

TEST(every_way_to_read_a_define_keeps_it)
{
    static const struct pair pairs[] = {
        DEFINES("N\n", "N=1", "N=2"),
        DEFINES("#ifdef N\n#endif\n", "N", NULL),
        DEFINES("#define N 1\n", "N=1", "N=2"),
        DEFINES("#undef N\n", "N", NULL),
        DEFINES("#define A B\n#define B N\nA\n", "N=1", "N=2"),
        DEFINES("#line N\n", "N=1", "N=2"),
        DEFINES("1.0fN\n", "N=+1", "N=+2"),
        DEFINES("#define CAT(a, b) a##b\nCAT(A, 1)\n", "A1=1", "A1=2"),
        DEFINES("#define CAT(a, b) a##b\n#define AB N\nCAT(A, B)\n", "N=1", "N=2"),
        DEFINES("#ifdef GL_ES\nN\n#endif\n", "N=1", "N=2"),
        DEFINES("\n", "N=1", "N=09"),
        DEFINES("\n", "GL_N", NULL),
        DEFINES("\n", "A__B", NULL),
        DEFINES("\n", "N=/*", NULL),
        {{{"\n", "NV_SHADER_EXTN_SLOT=u1"}, {"\n", NULL}}, DIALECT_SLANG},
    };
    assert_all(pairs, COUNT_OF(pairs), false);
}

TEST(text_stays_wherever_compilers_could_disagree)
{
    static const struct pair pairs[] = {
        WHEN("1"),
        WHEN("defined(VULKAN)"),
        WHEN("1 | 1 ^ 1"),
        WHEN("2147483647 + 1 < 0"),
        WHEN("-1 < 0u"),
        WHEN("true"),
        WHEN("F(0)"),
        EDIT("#ifdef GL_ES\n#define A\n#endif\n#ifdef A\na\n#endif\n",
             "#ifdef GL_ES\n#define A\n#endif\n#ifdef A\nb\n#endif\n"),
        SKIPPED("09"),
        SKIPPED("1e"),
        SKIPPED("it's"),
        SKIPPED("a \\\nb"),
        SKIPPED("#if\n#endif"),
        SKIPPED("#if 1\n#else\n#else\n#endif"),
        SKIPPED("#version 100"),
        EDIT("a\n", "// \\\na\n"),
        EDIT("a\n", "/* /* */\na\n"),
        EDIT("a\n", "// \xff\na\n"),
        EDIT("#version 310 es\n", "\n#version 310 es\n"),
        EDIT("__LINE__\n", "\n__LINE__\n"),
        EDIT("#define F(x) x\n", "#define F (x) x\n"),
        EDIT("#define F(x)\nF(\n#if 0\n#endif\n)\n", "#define F(x)\nF(\n#if 0\n,\n#endif\n)\n"),
    };
    assert_all(pairs, COUNT_OF(pairs), false);
}

TEST(a_search_that_never_pays_takes_a_hundredth_of_the_compile_time)
{
    enum { COMPILE_US = 10000, SEARCH_US = 1000, REQUESTS = 100000 };
    struct budget budget = {0};
    uint64_t searches = 0;
    for (size_t i = 0; i < REQUESTS; i++) {
        searches += budget_is_left(&budget);
        budget_spend(&budget, budget_is_left(&budget) ? SEARCH_US : 0);
        budget_note_compile(&budget, COMPILE_US);
    }
    assert_uint_in_range(searches, REQUESTS / 10, REQUESTS / 9);
    budget_spend(&budget, SEARCH_US);
    assert_false(budget_is_left(&budget));
    budget_note_saving(&budget, COMPILE_US);
    assert_true(budget_is_left(&budget));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_cannot_matter_is_left_out),
        cmocka_unit_test(every_way_to_read_a_define_keeps_it),
        cmocka_unit_test(text_stays_wherever_compilers_could_disagree),
        cmocka_unit_test(a_search_that_never_pays_takes_a_hundredth_of_the_compile_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
