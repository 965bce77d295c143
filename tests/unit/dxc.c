/* DXC's parser, search and keys, against what the real DXC was recorded to do. */
#include "client/compilers/dxc/dxc.h"
#include "proto/base/mem.h"
#include "tests/unit/recorded.h"

#include <unistd.h>

TEST(a_request_holds_every_path_that_dxc_tried_and_every_file_that_it_wrote)
{
    assert_true(check_record() >= 20);
}

TEST(a_scan_is_partial_only_if_it_cannot_name_every_include)
{
    assert_false(load("-Ione -Itwo src/chain.hlsl").is_scan_partial);
    assert_false(load("-Ione -Itwo src/spelled.hlsl").is_scan_partial);
    assert_false(load("-Ione src/tested.hlsl").is_scan_partial);
    assert_true(load("src/computed.hlsl").is_scan_partial);
    assert_true(load("src/cycle.hlsl").is_scan_partial);
    assert_true(load("src/plain.hlsl '-DHAS=__has_include'").is_scan_partial);
}

TEST(what_the_key_cannot_cover_is_not_cached)
{
    assert_non_null(load("src/plain.hlsl -DNOW=__TIME__").uncached);
    assert_non_null(load("src/plain.hlsl -I 'one\\'").uncached);
    sources_overlay(&sources, "named.hlsl", sources_add(&sources, SLICE("#line 1 \"other\"\n")));
    assert_non_null(load("named.hlsl -spirv -Zi").uncached);
    assert_null(load("named.hlsl -Zi").uncached);
    assert_null(load("named.hlsl -spirv").uncached);
}

TEST(what_is_not_understood_is_no_plain_compile)
{
    static const char *const lines[] = {
        "",          "a b",      "a @file",      "a -external x -external-fn y",
        "a -Fe log", "a -Fo",    "a -Fo ''",     "a -Fo x -Fo y",
        "a -Fo -",   "a -Fi x",  "a -P -Fo x",   "a -M -Fh x",
        "a -P -M",   "a -Fd x",  "a -Zi -Fd x/", "a -P",
        "a -D ''",   "a -Fre=x", "a /spirv",     "a -fvk-b-shift 1",
        "/Data/a",
    };
    assert_none_is_plain(strings_over(lines, COUNT_OF(lines)));
    assert_null(parse("/home/a.hlsl /Zpr")->why_not_plain);
}

TEST(commands_that_compile_alike_share_a_key)
{
    assert_true(key_alike("src/plain.hlsl -Fo a", "-Fob ./src/plain.hlsl"));
    assert_true(key_alike("src/plain.hlsl -Tcs_6_0 -DA", "/D A=1 -T cs_6_0 src/plain.hlsl"));
    assert_true(key_alike("src/chain.hlsl -Itwo", "../dxc/src/chain.hlsl -I ../dxc/two/"));
    assert_true(key_alike("src/plain.hlsl -M -Fo a", "src/plain.hlsl -M -Fo b"));
}

TEST(commands_that_may_differ_do_not)
{
    assert_false(key_alike("src/plain.hlsl -DA", "src/plain.hlsl -DA="));
    assert_false(key_alike("src/plain.hlsl -DA=1 -DA=2", "src/plain.hlsl -DA=2"));
    assert_false(key_alike("src/plain.hlsl -Fh a", "src/plain.hlsl -Fc a"));
    assert_false(key_alike("src/chain.hlsl -Ione -Itwo", "src/chain.hlsl -Itwo -Ione"));
    assert_false(key_alike("src/chain.hlsl -Itwo", "src/chain.hlsl -Itwo/."));
    assert_false(key_alike("src/plain.hlsl -Zi -Fo a", "src/plain.hlsl -Zi -Fo b"));
    assert_false(key_alike("src/plain.hlsl -Zi -DA -O1", "src/plain.hlsl -Zi -O1 -DA"));
}

TEST(only_a_dxil_library_has_its_sources_name_in_the_key)
{
    sources_overlay(&sources, "a-1.hlsl", sources_add(&sources, SLICE("int a;\n")));
    sources_overlay(&sources, "b-1.hlsl", sources_add(&sources, SLICE("int a;\n")));
    assert_false(key_alike("a-1.hlsl -T lib_6_3", "b-1.hlsl -T lib_6_3"));
    assert_true(key_alike("a-1.hlsl -T lib_6_3 -spirv", "b-1.hlsl -T lib_6_3 -spirv"));
    assert_true(key_alike("a-1.hlsl -T cs_6_3", "b-1.hlsl -T cs_6_3"));
    assert_true(key_alike("src/plain.hlsl -T lib_6_3", "../dxc/src/plain.hlsl -T lib_6_3"));
}

TEST(in_a_manifest_the_last_target_profile_and_define_win)
{
    struct compile_flags flags = take_flags("-T vs_6_0 -DA=1 -Ione -T ps_6_4 -E f -DA=2 -O1");
    assert_string_equal(compile_flags_line(&flags, &arena, "/Data/a.hlsl", "o"),
                        "/./Data/a.hlsl -DA=2 -spirv -T ps_6_4 -E f -O1 -I one -Fo o");
    flags = compile_flags_for_probe(&flags, &arena, "p.hlsl");
    assert_string_equal(compile_flags_line(&flags, &arena, "p.hlsl", "o"),
                        "p.hlsl -spirv -T cs_6_4 -O1 -I one -Fo o");

    flags = take_flags("-spirv -T cs_6_0 -dxil");
    const struct parsed_input input = dxc_compiler.apply_flags(&flags, &arena, "a.hlsl");
    assert_int_equal(input.product, PRODUCT_DXIL);
    assert_string_equal(input.extension, "dxil");
    assert_string_equal(shell_join(&arena, &input.module_flags), "-dxil -T cs_6_0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_holds_every_path_that_dxc_tried_and_every_file_that_it_wrote),
        cmocka_unit_test(a_scan_is_partial_only_if_it_cannot_name_every_include),
        cmocka_unit_test(what_the_key_cannot_cover_is_not_cached),
        cmocka_unit_test(what_is_not_understood_is_no_plain_compile),
        cmocka_unit_test(commands_that_compile_alike_share_a_key),
        cmocka_unit_test(commands_that_may_differ_do_not),
        cmocka_unit_test(only_a_dxil_library_has_its_sources_name_in_the_key),
        cmocka_unit_test(in_a_manifest_the_last_target_profile_and_define_win),
    };
    compiler = &dxc_compiler;
    if (chdir("dxc") != 0)
        return EXIT_FAILURE;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sources_close(&sources);
    arena_close(&arena);
    return failures;
}
