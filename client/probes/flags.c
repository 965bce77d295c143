#include "client/probes/flags.h"

#include "proto/base/path.h"
#include "proto/base/shell.h"

const char *compile_flags_take(struct compile_flags *flags, struct arena *arena,
                               struct sources *sources, const char *folder,
                               const struct strings *words, size_t *index)
{
    glslc_flags_take_only(&flags->glslc, arena, sources, folder, words, index);
    return flags->glslc.problem;
}

const char *compile_flags_parse(struct compile_flags *flags, struct arena *arena,
                                struct sources *sources, const struct strings *words)
{
    glslc_flags_parse(&flags->glslc, arena, sources, words);
    return flags->glslc.problem;
}

struct strings *compile_flags_defines(struct compile_flags *flags)
{
    return &flags->glslc.defines;
}

struct strings *compile_flags_include_dirs(struct compile_flags *flags)
{
    return &flags->glslc.include_dirs;
}

const struct strings *compile_flags_files(const struct compile_flags *flags)
{
    return &flags->glslc.limit_files;
}

void compile_flags_drop_optimizer(struct compile_flags *flags, struct arena *arena)
{
    options_add(&flags->glslc.options, arena, "-O0");
}

bool compile_flags_name_target(const struct compile_flags *flags)
{
    return options_find(&flags->glslc.options, OPTION_TARGET_ENV) != NULL ||
           options_find(&flags->glslc.options, OPTION_TARGET_SPV) != NULL;
}

struct compile_flags compile_flags_for_probe(const struct compile_flags *flags, struct arena *arena,
                                             const char *subject)
{
    struct compile_flags kept = {glslc_flags_shared_options(&flags->glslc, arena)};
    const struct option *stage = options_find(&flags->glslc.options, OPTION_STAGE);
    if (stage != NULL && text_equal(path_extension(subject), "glsl"))
        VEC_PUSH(arena, &kept.glslc.options, *stage);
    kept.glslc.include_dirs = flags->glslc.include_dirs;
    return kept;
}

const char *compile_flags_spell(const struct compile_flags *flags, struct arena *arena)
{
    const struct strings words = options_to_flags(&flags->glslc.options, arena);
    return shell_join(arena, &words);
}

void compile_flags_apply(const struct compile_flags *flags, struct task *task,
                         const struct setup *setup, const char *source)
{
    glslc_flags_apply(&flags->glslc, task, source);
    glslc_flags_describe(task, setup);
}

const char *compile_flags_line(const struct compile_flags *flags, struct arena *arena,
                               const char *source, const char *output)
{
    struct task task = {0};
    glslc_flags_apply(&flags->glslc, &task, source);
    const char *line = arena_text(arena, glslc_flags_line(&task.arena, &task.request, output));
    task_close(&task);
    return line;
}
