#include "client/compilers/flags.h"

#include "client/exec/arguments.h"
#include "proto/base/path.h"
#include "proto/base/shell.h"

#include <string.h>

const char *compile_flags_take(struct compile_flags *flags, struct arena *arena,
                               struct sources *sources, const char *folder,
                               const struct strings *words, size_t *index)
{
    return flags->compiler->take_flag(flags, arena, sources, folder, words, index);
}

const char *compile_flags_parse(struct compile_flags *flags, struct arena *arena,
                                struct sources *sources, const struct strings *words)
{
    const char *problem = NULL;
    for (size_t i = 0; i < words->count && problem == NULL; i++)
        problem = compile_flags_take(flags, arena, sources, "", words, &i);
    return problem;
}

const char *compile_flags_override(struct compile_flags *flags, struct arena *arena,
                                   struct sources *sources, const struct strings *words)
{
    const struct strings later_dirs = flags->include_dirs;
    flags->include_dirs = (struct strings){0};
    const char *problem = compile_flags_parse(flags, arena, sources, words);
    strings_extend(arena, &flags->include_dirs, &later_dirs);
    return problem;
}

bool compile_failed_in_optimizer(const struct result *result)
{
    return result->outcome == OUTCOME_ERROR &&
           slice_contains(result->diagnostics, SLICE("failed to optimize"));
}

void compile_flags_drop_optimizer(struct compile_flags *flags, struct arena *arena)
{
    VEC_PUSH(arena, &flags->others,
             (struct flag){FLAG_SHARED, strings_over(&flags->compiler->no_optimizer_flag, 1)});
}

struct strings compile_flags_last_defines(const struct compile_flags *flags, struct arena *arena)
{
    const struct strings *defines = &flags->defines;
    struct table last = {0}; /* maps a macro's name to its last item in `defines` */
    for (size_t i = 0; i < defines->count; i++)
        table_put(&last, (struct slice){defines->items[i], strcspn(defines->items[i], "=(")},
                  &defines->items[i]);
    struct strings kept = {0};
    for (size_t i = 0; i < defines->count; i++) {
        const char *define = defines->items[i];
        const char *const *winner = table_get(&last, (struct slice){define, strcspn(define, "=(")});
        if (text_equal(*winner, define))
            VEC_PUSH(arena, &kept, define);
    }
    table_close(&last);
    return kept;
}

bool compile_flags_name_target(const struct compile_flags *flags)
{
    for (size_t i = 0; i < flags->others.count; i++) {
        if (flags->others.items[i].kind == FLAG_TARGET)
            return true;
    }
    return false;
}

struct compile_flags compile_flags_for_probe(const struct compile_flags *flags, struct arena *arena,
                                             const char *subject)
{
    struct compile_flags kept = {.compiler = flags->compiler, .include_dirs = flags->include_dirs};
    const bool needs_stage = text_equal(path_extension(subject), "glsl");
    for (size_t i = 0; i < flags->others.count; i++) {
        const struct flag flag = flags->others.items[i];
        if (flag.kind != FLAG_PER_SOURCE && (flag.kind != FLAG_STAGE || needs_stage))
            VEC_PUSH(arena, &kept.others, flag);
    }
    return kept;
}

const char *compile_flags_spell(const struct compile_flags *flags, struct arena *arena)
{
    const struct parsed_input input = flags->compiler->apply_flags(flags, arena, "");
    return shell_join(arena, &input.flags);
}

struct sources *compile_flags_sources(const struct compile_flags *flags, struct sources *sources)
{
    return flags->compiler->accepts_bom ? sources_keeping_bom(sources) : sources;
}

void compile_flags_apply(const struct compile_flags *flags, struct task *task,
                         const struct setup *setup, const char *source)
{
    const struct parsed_input input = flags->compiler->apply_flags(flags, &task->arena, source);
    task_set_input(task, &input);
    const struct strings arguments = task_set_command(task, setup);
    if (input.may_embed_command)
        task_embed_arguments(task, &arguments);
}

const char *compile_flags_line(const struct compile_flags *flags, struct arena *arena,
                               const char *source, const char *output)
{
    const struct parsed_input input = flags->compiler->apply_flags(flags, arena, source);
    struct task task = {.request.dialect = flags->compiler->dialect};
    task_set_input(&task, &input);
    const struct strings arguments = arguments_for_request(arena, &task.request, output);
    return shell_join(arena, &arguments);
}
