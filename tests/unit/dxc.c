/* DXC's parser, search and keys, against what the real DXC was recorded to do. */
#include "client/compilers/dxc/dxc.h"
#include "client/compilers/dxc/command.h"
#include "client/compilers/flags.h"
#include "proto/base/mem.h"
#include "proto/base/shell.h"
#include "proto/candidates.h"
#include "proto/key.h"
#include "proto/placeholders.h"
#include "tests/unit/unit.h"

#include <unistd.h>

static struct arena arena;
static struct sources sources;

static struct strings split(const char *line)
{
    struct strings words = {0};
    assert_null(shell_read_line(&(struct shell_reader){.rest = slice_of(line)}, &arena, &words));
    return words;
}

static const struct parsed_command *parse(const char *line)
{
    const struct strings words = split(line);
    return dxc_command_parse(&arena, &sources, "", &words);
}

static struct request load_input(const struct parsed_input *input)
{
    struct task task = {.compiler = &dxc_compiler, .request.dialect = DIALECT_DXC};
    task_set_input(&task, input);
    task.source = sources_look(&sources, input->source_name, false)->source;
    assert_non_null(task.source);
    assert_null(task_find_files(&task, &task.request, &arena, &sources));
    for (size_t i = 0; i < task.request.files.count; i++) {
        struct content *content = task.request.files.items[i].content;
        content->hash = hash_of(content->bytes);
    }
    return task.request;
}

static struct request load(const char *line)
{
    const struct parsed_command *command = parse(line);
    assert_null(command->why_not_plain);
    return load_input(&command->inputs.items[0]);
}

static bool has_path(const struct request *request, const struct includes *candidates,
                     const char *path)
{
    for (size_t i = 0; i < candidates->count; i++) {
        const char *candidate = candidate_path(&arena, request, &candidates->items[i]);
        if (text_equal(candidate_simplify(&arena, candidate), path))
            return true;
    }
    return false;
}

static void check_tried(const struct request *request, const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = candidate_simplify(&arena, paths->items[i]);
        const bool exists = stamp_kind(stamp_of_path(path)) == FILE_REGULAR;
        if (!text_equal(path, candidate_simplify(&arena, request->source_name)) &&
            !has_path(request, exists ? &request->files.items[0].includes : &request->absent, path))
            fail_msg("%s is no candidate of %s", path, request->source_name);
    }
}

static void check_written(const struct parsed_input *input, const struct strings *paths)
{
    struct strings expected = {0};
    for (size_t i = 0; i < input->outputs.count; i++) {
        if (input->outputs.items[i].place != OUTPUT_ON_STDOUT)
            VEC_PUSH(&arena, &expected,
                     i == 0 ? input->output.path : input->more_outputs.items[i - 1].path);
    }
    strings_sort_unique(&expected);
    assert_string_equal(shell_join(&arena, &expected), shell_join(&arena, paths));
}

TEST(a_request_holds_every_path_that_dxc_tried_and_every_file_that_it_wrote)
{
    struct shell_reader reader = {0};
    assert_int_equal(file_read(&arena, "recorded.txt", SIZE_MAX / 2, &reader.rest), 0);
    struct parsed_input input = {0};
    size_t checks = 0;
    while (reader.rest.size > 0) {
        struct strings words = {0};
        assert_null(shell_read_line(&reader, &arena, &words));
        if (words.count == 0)
            continue;
        const struct strings rest = strings_over(words.items + 1, words.count - 1);
        if (text_equal(words.items[0], "command")) {
            const struct parsed_command *command = dxc_command_parse(&arena, &sources, "", &rest);
            assert_null(command->why_not_plain);
            input = command->inputs.items[0];
        } else if (text_equal(words.items[0], "tried")) {
            const struct request request = load_input(&input);
            assert_null(request.uncached);
            check_tried(&request, &rest);
            checks++;
        } else {
            check_written(&input, &rest);
        }
    }
    assert_true(checks >= 20);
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
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (parse(lines[i])->why_not_plain == NULL)
            fail_msg("'%s' was taken for a plain compile", lines[i]);
    }
    assert_null(parse("/home/a.hlsl /Zpr")->why_not_plain);
}

static bool key_alike(const char *a, const char *b)
{
    const struct request requests[] = {load(a), load(b)};
    return hash_equal(key_for_request(&requests[0], "t").plain,
                      key_for_request(&requests[1], "t").plain);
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

static struct compile_flags take_flags(const char *line)
{
    struct compile_flags flags = {.compiler = &dxc_compiler};
    const struct strings words = split(line);
    assert_null(compile_flags_parse(&flags, &arena, &sources, &words));
    return flags;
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
        cmocka_unit_test(in_a_manifest_the_last_target_profile_and_define_win),
    };
    if (chdir("dxc") != 0)
        return EXIT_FAILURE;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sources_close(&sources);
    arena_close(&arena);
    return failures;
}
