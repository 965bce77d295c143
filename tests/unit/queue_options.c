/* A helper takes a job for Slang or DXC only if no option could touch the helper's own files. */
#include "client/compilers/compilers.h"
#include "client/exec/task.h"
#include "daemon/queue/allowed_options.h"
#include "proto/base/mem.h"
#include "tests/unit/unit.h"

static struct arena arena;

static struct strings words_of(const char *line)
{
    struct strings words = {0};
    struct slice rest = slice_of(line);
    for (struct slice word; slice_split(&rest, ' ', &word);)
        VEC_PUSH(&arena, &words, arena_copy(&arena, word).data);
    return words;
}

/* `forged` holds words that no client's parser would have put in the flags. */
static bool allows(enum dialect dialect, const char *line, const char *forged)
{
    const struct strings arguments = words_of(line);
    const struct parsed_command *parsed =
        compilers_for_dialect(dialect)->parse(&arena, NULL, "", &arguments);
    assert_null(parsed->why_not_plain);
    struct task task = {.request.dialect = dialect};
    task_set_input(&task, &parsed->inputs.items[0]);
    const struct strings more = words_of(forged);
    strings_extend(&arena, &task.request.flags, &more);
    const bool is_allowed = queue_allows_options(&task.request);
    arena_close(&arena);
    return is_allowed;
}

TEST(dxc_may_only_make_one_module)
{
    const char *line = "-T cs_6_0 -E main -spirv -O3 -DA=1 -I shared a.hlsl -Fo a.spv";
    assert_true(allows(DIALECT_DXC, line, ""));
    assert_true(allows(DIALECT_DXC, "-T cs_6_0 a.hlsl -Fo a.dxil", ""));
    assert_false(allows(DIALECT_DXC, "-T cs_6_0 a.hlsl -Fo a.dxil -Fh a.h", ""));
    static const char *const forged[] = {"-Fo other", "-Fd other", "-external other",
                                         "-Zi",       "-P",        "other.hlsl"};
    for (size_t i = 0; i < COUNT_OF(forged); i++)
        assert_false(allows(DIALECT_DXC, line, forged[i]));
}

TEST(slang_may_only_make_one_spirv_module)
{
    const char *line = "a.slang -target spirv -entry main -stage compute -DA=1 -I shared -o a.spv";
    assert_true(allows(DIALECT_SLANG, line, ""));
    assert_false(allows(DIALECT_SLANG, "a.slang -target metal -o a.metal", ""));
    static const char *const forged[] = {"-o other",  "-target exe", "-depfile other",     "-g",
                                         "-Xdxc -Zi", "other.slang", "-dump-intermediates"};
    for (size_t i = 0; i < COUNT_OF(forged); i++)
        assert_false(allows(DIALECT_SLANG, line, forged[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dxc_may_only_make_one_module),
        cmocka_unit_test(slang_may_only_make_one_spirv_module),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
