#include "proto/key.h"
#include "client/compilers/glslc/flags.h"
#include "client/compilers/glslc/glslc.h"
#include "proto/base/shell.h"
#include "tests/unit/unit.h"

static struct request_keys keys_of(const char *toolchain, const char *name, const char *line)
{
    struct sources sources = {0};
    struct task task = {.compiler = &glslc_compiler};
    struct strings words = {0};
    struct glslc_flags flags = {0};
    shell_read_line(&(struct shell_reader){.rest = slice_of(line)}, &task.arena, &words);
    glslc_flags_parse(&flags, &task.arena, &sources, &words);
    assert_null(flags.problem);
    glslc_flags_apply(&flags, &task, name);
    struct source *source = sources_add(&sources, SLICE("void main() {}"));
    source->content.hash = hash_of(source->content.bytes);
    task_load(&task, &sources, source);
    const struct request_keys keys = key_for_request(&task.request, toolchain);
    task_close(&task);
    sources_close(&sources);
    return keys;
}

static bool key_alike(const char *a, const char *b)
{
    return hash_equal(keys_of("t", "a.comp", a).plain, keys_of("t", "a.comp", b).plain);
}

TEST(commands_that_compile_alike_share_a_key)
{
    assert_true(key_alike("-DA=1 -DB=2", "-DB=2 -DA=1"));
    assert_true(key_alike("-DA=1 -DA=2", "-DA=2"));
    assert_true(key_alike("-Os -g -O", "-O -g"));
    assert_true(key_alike("-Ione", "-Itwo"));
}

TEST(commands_that_may_differ_do_not)
{
    assert_false(key_alike("-DA=1 -DA=2", "-DA=2 -DA=1"));
    assert_false(key_alike("-DAB", "-DA -DB"));
    assert_false(key_alike("-DA=B", "-DA -DB"));
    assert_false(key_alike("'-DA=/*' '-DB=*/'", "'-DB=*/' '-DA=/*'"));
    assert_false(key_alike("-O -O0", "-O0 -O"));
    assert_false(
        key_alike("'-flimit=MaxLights 1 MaxLights 2'", "'-flimit=MaxLights 2 MaxLights 1'"));
}

TEST(a_path_is_only_in_the_spelled_key)
{
    const struct request_keys here = keys_of("t", "here/a.comp", "");
    const struct request_keys there = keys_of("t", "there/b.comp", "");
    assert_true(hash_equal(here.plain, there.plain));
    assert_false(hash_equal(here.spelled, there.spelled));
    assert_false(hash_equal(here.plain, keys_of("t", "here/a.frag", "").plain));
    assert_false(hash_equal(here.plain, keys_of("u", "here/a.comp", "").plain));
}

/* If this changes, every stored result is orphaned. */
TEST(keys_are_as_they_were_released)
{
    struct arena arena = {0};
    const struct request_keys keys =
        keys_of("t", "a.comp", "-O -DB=2 -DA -Iinclude --target-env=vulkan1.2");
    assert_string_equal(hash_hex(&arena, SLICE_OVER(keys.plain)),
                        "00a88329bb2efe554db12f0ef2830b62");
    assert_string_equal(hash_hex(&arena, SLICE_OVER(keys.spelled)),
                        "294fb9098dea397642831716d85443fc");
    arena_close(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_that_compile_alike_share_a_key),
        cmocka_unit_test(commands_that_may_differ_do_not),
        cmocka_unit_test(a_path_is_only_in_the_spelled_key),
        cmocka_unit_test(keys_are_as_they_were_released),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
