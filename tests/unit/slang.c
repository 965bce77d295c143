/* Slang's parser, search, keys and depfiles, against what the real slangc was recorded to do. */
#include "client/compilers/slang/slang.h"
#include "proto/base/mem.h"
#include "proto/slang_depfile.h"
#include "tests/unit/recorded.h"

#include <unistd.h>

TEST(a_request_holds_every_path_that_slangc_tried_and_every_file_that_it_wrote)
{
    assert_true(check_record() >= 10);
}

static struct request load_text(const char *text, const char *flags)
{
    sources_overlay(&sources, "src/text.slang", sources_add(&sources, slice_of(text)));
    return load(arena_printf(&arena, "src/text.slang -Ione -Itwo %s", flags));
}

TEST(a_scan_is_partial_only_if_a_name_may_be_hidden)
{
    assert_false(load("src/imports.slang -Ione -Itwo").is_scan_partial);
    assert_false(load("src/headers.slang -Itwo").is_scan_partial);
    assert_false(load_text("#define JOIN(a, b) a##b\nint i, t;", "").is_scan_partial);
    assert_false(load_text("#line 1 \"x\"", "").is_scan_partial);
    assert_true(load_text("#line 1 \"x\"", "-g").is_scan_partial);
    assert_true(load_text("#define JOIN(a, b) a##b\nJOIN(im, port) gain;", "").is_scan_partial);
    assert_true(load_text("import gain;", "-Dgain=other").is_scan_partial);
    assert_true(load_text("#define lib other\nimport lib.tone_map;", "").is_scan_partial);
    assert_true(load_text("USE gain;", "-DUSE=import").is_scan_partial);
    assert_true(load("src/plain.slang -o a.dxil").is_scan_partial);
}

TEST(headers_that_include_each_other_through_two_dots_have_few_names)
{
    const struct request request = load("src/headers.slang -Itwo");
    assert_null(request.uncached);
    assert_uint_in_range(request.files.items[0].includes.count, 5, 12);
}

TEST(what_the_key_cannot_cover_is_not_cached)
{
    assert_non_null(load("src/plain.slang -DNOW=__TIME__").uncached);
    assert_non_null(load("src/plain.slang -I 'one\\'").uncached);
    assert_non_null(load("src/headers.slang -I one//../two").uncached);
    assert_non_null(load_text("#include \"lib\"", "").uncached);
}

TEST(a_result_that_may_hide_a_path_is_keyed_by_its_paths)
{
    assert_false(load("src/imports.slang -Itwo -g0 -o a.spv").is_debug);
    assert_true(load("src/plain.slang -DVALUE=__FILE__").is_debug);
    assert_true(load_text("#define JOIN(a, b) a##b\nJOIN(__FI, LE__)", "").is_debug);
    assert_true(load("src/plain.slang -target hlsl -source-embed-style u8 -o a.h").is_debug);
    assert_true(load("src/plain.slang -g1 -o a.spv").shows_location);
    assert_false(load("src/imports.slang -Itwo -o a.slang-module").shows_location);
    assert_true(load("src/imports.slang -I../slang/two -o a.slang-module").shows_location);
}

TEST(what_is_not_understood_is_no_plain_compile)
{
    static const char *const lines[] = {
        "",
        "- -lang slang",
        "a.slang -o",
        "a.slang -o a.bin",
        "a.slang -o a.zip -target spirv",
        "a.slang -target cpp",
        "a.slang -target spirv -target hlsl",
        "a.slang -profile sm_6_0",
        "a.hlsl",
        "a.slang b.slang-module",
        "a.slang -r b.slang-module",
        "a.slang -D ''",
        "a.slang -entry -Xdxc",
        "a.slang -o a.dxil -Xdxc -setrootsignature=other",
        "a.slang -dxc-path tools",
        "a.slang -glslang-path tools",
        "a.slang -spirv-core-grammar a.json",
        "a.slang -o a.spv -E",
        "a.slang -o a.spv -reflection-json -",
        "a.slang -o a.spv -depfile a.d -depfile b.d",
        "a.slang -o a.spv -g -separate-debug-info",
        "a.slang -target spirv -source-embed-style none -o a.spv",
        "a.slang -o a.slang-module -reflection-json a.json",
        "a.slang -target spirv -source-embed-style u8 -o a.spv -depfile a.d",
    };
    assert_none_is_plain(strings_over(lines, COUNT_OF(lines)));
}

TEST(commands_that_compile_alike_share_a_key)
{
    assert_true(
        key_alike("src/plain.slang -target spirv -o a", "./src/plain.slang -target spirv -o b.x"));
    assert_true(key_alike("src/plain.slang -DA -O1 -DB", "src/plain.slang -D A -DB -O1"));
    assert_true(
        key_alike("src/imports.slang -Itwo", "../slang/src/imports.slang -I ../slang/two/"));
}

TEST(commands_that_may_differ_do_not)
{
    assert_false(key_alike("src/plain.slang -o a.spv", "src/plain.slang -o a.spv-asm"));
    assert_false(key_alike("src/plain.slang -DA=1 -DA=2", "src/plain.slang -DA=2 -DA=1"));
    assert_false(key_alike("src/plain.slang -g -DA -O1", "src/plain.slang -g -O1 -DA"));
    assert_false(key_alike("src/plain.slang -o a.spv -depfile a",
                           "src/plain.slang -o a.spv -reflection-json a"));
    assert_false(key_alike("src/imports.slang -Ione -Itwo", "src/imports.slang -Itwo -Ione"));
    sources_overlay(&sources, "src/twin.slang",
                    sources_look(&sources, "src/plain.slang", false)->source);
    assert_false(key_alike("src/plain.slang", "src/twin.slang"));
}

/* The escapes are those that slangc wrote for a checkout in a folder of this name. */
TEST(a_depfile_is_stored_without_paths_and_restored_for_another_checkout)
{
    struct request request = load("src/headers.slang -Itwo -o a.spv -o a.metal -depfile a.d");
    request.files.count = 2;
    request.files.items[0].real_path = "/a #$: b/x.slang";
    request.files.items[1].real_path = "/y.h";
    const struct slice written = SLICE("/t/shaderdoutput1.metal: /a\\ \\#$$\\:\\ b/x.slang /y.h\n"
                                       "/t/shaderdoutput0.spv: /y.h\n");
    const struct slice portable = slang_depfile_to_portable(&arena, &request, written);
    assert_string_equal(portable.data, "1 0 1\n0 1\n");
    assert_true(slang_depfile_is_covered(&arena, &request, written));

    request.files.items[0].real_path = "/[c]/x.slang";
    const char *const paths[] = {"o/a b.spv", "a.metal", "a.d"};
    assert_string_equal(slang_depfile_from_portable(&arena, &request, portable, paths).data,
                        "a.metal: /\\[c\\]/x.slang /y.h\no/a\\ b.spv: /y.h\n");
    assert_int_equal(slang_depfile_to_portable(&arena, &request, written).size, 0);
    assert_false(slang_depfile_is_covered(&arena, &request, written));
}

TEST(in_a_manifest_the_last_target_profile_and_stage_win)
{
    struct compile_flags flags =
        take_flags("-profile a -entry f -stage b -stage c -entry g -stage d -profile e -DA -Ione");
    assert_string_equal(
        compile_flags_line(&flags, &arena, "-a.slang", "o"),
        "./-a.slang -entry f -stage c -entry g -stage d -profile e -target spirv -DA -I one -o o");
    flags = take_flags("-target hlsl -target metal");
    const struct parsed_input input = slang_compiler.apply_flags(&flags, &arena, "a.slang");
    assert_int_equal(input.product, PRODUCT_TEXT);
    assert_string_equal(input.extension, "metal");
    assert_string_equal(
        shell_join(&arena, &parse("a.slang -O1 -o a.wgsl")->inputs.items[0].module_flags),
        "-O1 -target wgsl");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_holds_every_path_that_slangc_tried_and_every_file_that_it_wrote),
        cmocka_unit_test(a_scan_is_partial_only_if_a_name_may_be_hidden),
        cmocka_unit_test(headers_that_include_each_other_through_two_dots_have_few_names),
        cmocka_unit_test(what_the_key_cannot_cover_is_not_cached),
        cmocka_unit_test(a_result_that_may_hide_a_path_is_keyed_by_its_paths),
        cmocka_unit_test(what_is_not_understood_is_no_plain_compile),
        cmocka_unit_test(commands_that_compile_alike_share_a_key),
        cmocka_unit_test(commands_that_may_differ_do_not),
        cmocka_unit_test(a_depfile_is_stored_without_paths_and_restored_for_another_checkout),
        cmocka_unit_test(in_a_manifest_the_last_target_profile_and_stage_win),
    };
    compiler = &slang_compiler;
    toolchain_path = "/slang/bin/slangc";
    if (chdir("slang") != 0)
        return EXIT_FAILURE;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sources_close(&sources);
    arena_close(&arena);
    return failures;
}
