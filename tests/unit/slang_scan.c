/* What Slang's scan finds in a source and in a precompiled module. */
#include "client/compilers/slang/precompiled.h"
#include "client/compilers/slang/scan.h"
#include "proto/base/mem.h"
#include "tests/unit/unit.h"

static struct arena arena;

static struct slang_scan scan(const char *text)
{
    return slang_scan_text(&arena, slice_of(text));
}

/* Returns the references, each as the number of its kind and its name. */
static const char *list(struct slang_scan found)
{
    struct buf text = {0};
    for (size_t i = 0; i < found.references.count; i++)
        buf_printf(&text, "%d %s;", (int)found.references.items[i].kind,
                   found.references.items[i].name);
    return arena_take(&arena, &text).data;
}

static void assert_finds(struct slang_scan found, enum slang_reference_kind kind)
{
    assert_string_equal(list(found), arena_printf(&arena, "%d a/b;", (int)kind));
    assert_false(found.common.is_doubtful);
}

TEST(every_form_of_reference_is_found)
{
    static const struct {
        const char *text;
        enum slang_reference_kind kind;
    } forms[] = {
        {"import a.b;", SLANG_IMPORT},
        {"\xef\xbb\xbfimport \"a/b\";", SLANG_IMPORT},
        {"__exported __import // c\r\n a /* d */ .\nb\n;", SLANG_IMPORT},
        {"#if 0\nimport a.b;\n#endif", SLANG_IMPORT},
        {"#error don't /*\nimport a.b;", SLANG_IMPORT},
        {"f(\"/*\\\"\", '\"'); import a.b;", SLANG_IMPORT},
        {"f(R\"x()\" /* )x\"); import a.b;", SLANG_IMPORT},
        {"__include a.b;", SLANG_MODULE_PART},
        {"implementing \"a/b\";", SLANG_MODULE_PART},
        {"#include\"a/b\"", SLANG_QUOTED_INCLUDE},
        {" # /**/ include < a / b >", SLANG_ANGLED_INCLUDE},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_finds(scan(forms[i].text), forms[i].kind);
}

TEST(comments_strings_and_longer_words_name_nothing)
{
    const struct slang_scan found = scan("// import a;\n/* import\nb */ f(\"import c;\", R\"(\n"
                                         "import d;)\"); int important, reimport, \xc3\xa9import;");
    assert_string_equal(list(found), "");
    assert_false(found.common.is_doubtful);
}

TEST(a_continuation_may_stand_anywhere)
{
    static const char *const continuations[] = {"\\\n", "\\\r\n", "\\\n\r", "\\\r"};
    uint64_t seed = random_seed();
    for (int round = 0; round < 500; round++) {
        struct buf text = {0};
        for (const char *at = "/* c */ import a.b; __FILE__ // import c;"; *at != '\0'; at++) {
            if (random_below(&seed, 4) == 0)
                buf_puts(&text, continuations[random_below(&seed, COUNT_OF(continuations))]);
            buf_putc(&text, *at);
        }
        const struct slang_scan found = slang_scan_text(&arena, arena_take(&arena, &text));
        assert_finds(found, SLANG_IMPORT);
        assert_true(found.common.reads_own_name);
    }
}

TEST(what_cannot_be_read_raises_a_doubt)
{
    static const char *const texts[] = {
        "#include NAME", "#define USE import a;",       "import NAME(a);", "SAME(import) a;",
        "import a.;",    "import\n#if A\na\n#endif\n;",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_true(scan(texts[i]).common.is_doubtful);
    assert_true(slang_scan_text(&arena, SLICE("\xff\xfei\0m\0")).common.is_doubtful);
}

/* These are the parts that matter of a module that slangc 2026.16 made. */
TEST(a_precompiled_module_names_its_sources_and_imports)
{
    const struct slice module = SLICE("RIFF\0\0\0\0fdep\0\0\0\0"
                                      "str \x0b\0\0\0a/b-c.slang\0\0\0\0\0"
                                      "str \x0e\0\0\0../x/y-z.slang\0\0"
                                      "LIST\0\0\0\0ast \0\0\0\0"
                                      "\x06\0\0\0public\0\0\x05\0\0\0x/y_z\0\0\0\xff\xff\xff\xff");
    assert_true(slang_is_precompiled(module));
    const struct slang_scan found = slang_precompiled_scan(&arena, module);
    assert_string_equal(list(found),
                        arena_printf(&arena, "%d a/b-c.slang;%d ../x/y-z.slang;%d x/y_z;",
                                     SLANG_DEPENDENCY, SLANG_DEPENDENCY, SLANG_IMPORT));
    for (size_t size = 0; size < module.size; size++) {
        const struct slice cut = arena_copy(&arena, (struct slice){module.data, size});
        assert_true(slang_precompiled_scan(&arena, cut).common.is_doubtful);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_reference_is_found),
        cmocka_unit_test(comments_strings_and_longer_words_name_nothing),
        cmocka_unit_test(a_continuation_may_stand_anywhere),
        cmocka_unit_test(what_cannot_be_read_raises_a_doubt),
        cmocka_unit_test(a_precompiled_module_names_its_sources_and_imports),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_close(&arena);
    return failures;
}
