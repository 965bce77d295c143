/* What DXC's scan finds in a text, and what is read from a container. */
#include "client/compilers/dxc/container.h"
#include "client/compilers/dxc/scan.h"
#include "proto/base/mem.h"
#include "tests/unit/unit.h"

static struct arena arena;

static struct scan scan(const char *text)
{
    return dxc_scan(&arena, slice_of(text));
}

static void assert_finds(struct scan found, const char *name)
{
    assert_int_equal(found.directives.count, 1);
    for (size_t i = 0; i < found.directives.count; i++)
        assert_string_equal(found.directives.items[i].name, name);
}

TEST(every_form_of_directive_is_found)
{
    static const char *const forms[] = {
        "#include \"a/x.h\"",
        "\xef\xbb\xbf#include <a/x.h>",
        "a\r\t#\finclude\"a\\x.h\"\rb",
        "/* a\n */ # /* b\n */ include /**/ \"a/x.h\"",
        "%:include <a/x.h>",
        "#if __has_include ( \"a/x.h\" )",
        "#define NAME \"a/x.h\"\n#define SIGNATURE \"CBV(b0), x.y\"\n#define WORD \"a\"",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_finds(scan(forms[i]), "a/x.h");
        assert_false(scan(forms[i]).is_doubtful);
    }
}

TEST(a_continuation_may_stand_anywhere)
{
    static const char *const continuations[] = {"\\\n", "\\\r\n", "\\\r", "\\ \t\n"};
    uint64_t seed = random_seed();
    for (int round = 0; round < 500; round++) {
        struct buf text = {0};
        for (const char *at = "# /* c */ include \"x.h\"\n__DATE__"; *at != '\0'; at++) {
            if (random_below(&seed, 4) == 0)
                buf_puts(&text, continuations[random_below(&seed, COUNT_OF(continuations))]);
            buf_putc(&text, *at);
        }
        const struct scan found = dxc_scan(&arena, arena_take(&arena, &text));
        assert_finds(found, "x.h");
        assert_true(found.reads_clock && !found.is_doubtful);
    }
}

TEST(what_cannot_be_read_raises_a_doubt)
{
    assert_true(scan("#include NAME\n").is_doubtful);
    assert_true(scan("#if __has_include(NAME)\n").is_doubtful);
    assert_true(scan("#if __has_include_next(<x.h>)\n").is_doubtful);
    assert_true(scan("#include \"\\x.h\"\n").is_doubtful);
    assert_false(scan("// #include NAME\nint include, my__has_include;").is_doubtful);

    const struct scan wide = dxc_scan(&arena, SLICE("\xff\xfe#\0i\0n\0c\0l\0u\0d\0e\0<\0x\0>\0"));
    assert_finds(wide, "x");
    assert_true(wide.is_doubtful);

    struct buf overlapping = {0};
    for (int i = 0; i < 100000; i++)
        buf_puts(&overlapping, "#define /*\n");
    assert_true(dxc_scan(&arena, arena_take(&arena, &overlapping)).is_doubtful);
}

TEST(macros_that_read_the_clock_or_a_path_are_found)
{
    assert_true(scan("f(__TIMESTAMP__)").reads_clock);
    assert_false(scan("MY__TIME__ __TIME__S").reads_clock);
    assert_true(scan("__BASE_FILE__").reads_own_name);
    assert_false(scan("__LINE__").reads_own_name);
}

TEST(a_line_directive_may_name_a_file)
{
    assert_true(dxc_scan_finds_line_name(SLICE("#line 12 \"x\"")));
    assert_true(dxc_scan_finds_line_name(SLICE("a\n # 12 \"x\"")));
    assert_true(dxc_scan_finds_line_name(SLICE("#line PLACE")));
    assert_false(dxc_scan_finds_line_name(SLICE("#line 12\n#if 1\n// #1 \"x\"")));
}

#define CONTAINER(name)                                                              \
    SLICE("DXBC0123456789abcdef\1\0\0\0\x40\0\0\0\2\0\0\0\xff\xff\xff\xff\x28\0\0\0" \
          "ILDN\x10\0\0\0\0\0\x08\0" name)

TEST(a_debug_file_stays_within_its_folder)
{
    assert_string_equal(dxc_container_debug_name(&arena, CONTAINER("abcd.pdb\0")), "abcd.pdb");
    assert_null(dxc_container_debug_name(&arena, CONTAINER("../a.pdb\0")));
    assert_null(dxc_container_debug_name(&arena, CONTAINER("Makefile\0")));
    assert_null(dxc_container_debug_name(&arena, CONTAINER("a.pdb")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_directive_is_found),
        cmocka_unit_test(a_continuation_may_stand_anywhere),
        cmocka_unit_test(what_cannot_be_read_raises_a_doubt),
        cmocka_unit_test(macros_that_read_the_clock_or_a_path_are_found),
        cmocka_unit_test(a_line_directive_may_name_a_file),
        cmocka_unit_test(a_debug_file_stays_within_its_folder),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_close(&arena);
    return failures;
}
