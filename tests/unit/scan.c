#include "client/includes/scan.h"
#include "proto/base/mem.h"
#include "tests/unit/unit.h"

static void assert_finds_x(struct slice text)
{
    struct arena arena = {0};
    const struct scan scan = scan_includes(&arena, text);
    assert_false(scan.is_doubtful);
    assert_int_equal(scan.directives.count, 1);
    for (size_t i = 0; i < scan.directives.count; i++)
        assert_string_equal(scan.directives.items[i].name, "x.h");
    arena_close(&arena);
}

TEST(every_form_of_directive_is_found)
{
    static const char *const forms[] = {
        "#include \"x.h\"",       "  #  include <x.h>\n",
        "#include\"x.h\"",        "/* a */ # /* b\n */ include /**/ \"x.h\"",
        "a\r#include \"x.h\"\rb", "#if 0\n#include \"x.h\"\n#include \"x.h\"\n#endif",
        "#/*/ */include \"x.h\"",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_finds_x(slice_of(forms[i]));
}

TEST(a_continuation_may_stand_anywhere)
{
    static const char *const continuations[] = {"\\\n", "\\\r\n", "\\\r"};
    uint64_t seed = random_seed();
    for (int round = 0; round < 2000; round++) {
        struct buf text = {0};
        for (const char *at = "# /* c */ include \"x.h\""; *at != '\0'; at++) {
            while (random_below(&seed, 4) == 0)
                buf_puts(&text, continuations[random_below(&seed, COUNT_OF(continuations))]);
            buf_putc(&text, *at);
        }
        assert_finds_x(buf_slice(&text));
        buf_close(&text);
    }
}

TEST(what_cannot_be_read_raises_a_doubt)
{
    struct arena arena = {0};
    assert_true(scan_includes(&arena, SLICE("#include NAME\n")).is_doubtful);
    assert_true(scan_includes(&arena, SLICE("#include \"a\nb\"\n")).is_doubtful);
    assert_false(scan_includes(&arena, SLICE("#ifdef A\n#define include\n#")).is_doubtful);

    struct buf overlapping = {0};
    for (int i = 0; i < 1000000; i++)
        buf_puts(&overlapping, "#/* ");
    assert_true(scan_includes(&arena, buf_slice(&overlapping)).is_doubtful);
    buf_close(&overlapping);
    arena_close(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_directive_is_found),
        cmocka_unit_test(a_continuation_may_stand_anywhere),
        cmocka_unit_test(what_cannot_be_read_raises_a_doubt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
