#include "client/compilers/glslc/flags.h"

#include "client/compilers/flags.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"

#include <string.h>

const char *glslc_option_value(const struct strings *arguments, size_t *index, const char *option)
{
    const char *rest = arguments->items[*index] + strlen(option);
    if (rest[0] != '\0')
        return rest;
    return *index + 1 < arguments->count ? arguments->items[++*index] : NULL;
}

static void complain(struct glslc_flags *flags, const char *problem)
{
    if (flags->problem == NULL)
        flags->problem = problem;
}

static void take_define(struct glslc_flags *flags, struct arena *arena, const char *argument)
{
    const char *define = argument + strlen("-D");
    if (define[0] == '\0')
        complain(flags, "argument to '-D' is missing");
    else if (text_after(define, "GL_") != NULL)
        complain(flags,
                 arena_printf(arena, "names beginning with 'GL_' cannot be defined: %s", argument));
    else
        VEC_PUSH(arena, &flags->defines, define);
}

static void take_limit_file(struct glslc_flags *flags, struct arena *arena, struct sources *sources,
                            const char *path)
{
    const struct seen_path *seen_path = sources_look(sources, path, false);
    if (seen_path->source == NULL)
        complain(flags, arena_printf(arena, "cannot read limits file: %s: %s", path,
                                     sources_explain(seen_path)));
    else if (!options_add_limits(&flags->options, arena, seen_path->source->content.bytes))
        complain(flags, arena_printf(arena, "-flimit-file error: %s holds an invalid limit", path));
    VEC_PUSH(arena, &flags->limit_files, path);
}

bool glslc_flags_take(struct glslc_flags *flags, struct arena *arena, struct sources *sources,
                      const char *folder, const struct strings *arguments, size_t *index)
{
    const char *argument = arguments->items[*index];
    if (text_after(argument, "-D") != NULL) {
        take_define(flags, arena, argument);
        return true;
    }
    static const char *const with_value[] = {"-I", "-flimit-file", "-x"};
    for (size_t i = 0; i < COUNT_OF(with_value); i++) {
        if (text_after(argument, with_value[i]) == NULL)
            continue;
        const char *value = glslc_option_value(arguments, index, with_value[i]);
        if (value == NULL)
            complain(flags, arena_printf(arena, "argument to '%s' is missing", argument));
        else if (argument[1] == 'I')
            VEC_PUSH(arena, &flags->include_dirs, path_resolve(arena, folder, value));
        else if (argument[1] == 'f')
            take_limit_file(flags, arena, sources, path_resolve(arena, folder, value));
        else if (text_equal(value, "glsl") || text_equal(value, "hlsl"))
            options_add(&flags->options, arena, arena_printf(arena, "-x%s", value));
        else
            complain(flags, arena_printf(arena, "language not recognized: '%s'", value));
        return true;
    }
    const enum option_status status = options_take(&flags->options, arena, arguments, index);
    if (status == OPTION_INVALID)
        complain(flags, arena_printf(arena, "invalid value for '%s'", argument));
    return status != OPTION_UNKNOWN;
}

static void take_or_complain(struct glslc_flags *flags, struct arena *arena,
                             struct sources *sources, const char *folder,
                             const struct strings *arguments, size_t *index)
{
    if (!glslc_flags_take(flags, arena, sources, folder, arguments, index))
        complain(flags, arena_printf(arena, "'%s' is not a glslc flag that shapes a compile",
                                     arguments->items[*index]));
}

void glslc_flags_parse(struct glslc_flags *flags, struct arena *arena, struct sources *sources,
                       const struct strings *arguments)
{
    for (size_t i = 0; i < arguments->count; i++)
        take_or_complain(flags, arena, sources, "", arguments, &i);
}

struct parsed_input glslc_flags_for_source(const struct glslc_flags *flags, struct arena *arena,
                                           const char *source_name)
{
    struct options options = flags->options;
    options.capacity = options.count;
    const char *suffix = path_extension(path_name(source_name));
    if (text_equal(suffix, "hlsl") && options_find(&options, OPTION_LANGUAGE) == NULL)
        options_add(&options, arena, "-xhlsl");
    const bool is_assembly =
        text_equal(suffix, "spvasm") && options_find(&options, OPTION_STAGE) == NULL;
    return (struct parsed_input){
        .product = is_assembly ? PRODUCT_ASSEMBLED : PRODUCT_MODULE,
        .flags = options_to_flags(&options, arena),
        .defines = flags->defines,
        .include_dirs = flags->include_dirs,
        .source_name = source_name,
        .path_effect = suffix,
        .is_debug = options_find(&options, OPTION_DEBUG) != NULL,
    };
}

void glslc_flags_apply(const struct glslc_flags *flags, struct task *task, const char *source_name)
{
    const struct parsed_input input = glslc_flags_for_source(flags, &task->arena, source_name);
    task_set_input(task, &input);
}

static enum flag_kind kind_of(enum option_id id)
{
    if (id == OPTION_TARGET_ENV || id == OPTION_TARGET_SPV)
        return FLAG_TARGET;
    if (id == OPTION_STAGE)
        return FLAG_STAGE;
    return option_is_per_input(id) ? FLAG_PER_SOURCE : FLAG_SHARED;
}

const char *glslc_take_flag(struct compile_flags *flags, struct arena *arena,
                            struct sources *sources, const char *folder,
                            const struct strings *words, size_t *index)
{
    struct glslc_flags taken = {0};
    take_or_complain(&taken, arena, sources, folder, words, index);
    for (size_t i = 0; i < taken.options.count; i++) {
        const struct option *option = &taken.options.items[i];
        VEC_PUSH(arena, &flags->others, (struct flag){kind_of(option->id), option->words});
    }
    strings_extend(arena, &flags->defines, &taken.defines);
    strings_extend(arena, &flags->include_dirs, &taken.include_dirs);
    strings_extend(arena, &flags->files, &taken.limit_files);
    return taken.problem;
}

struct parsed_input glslc_apply_flags(const struct compile_flags *flags, struct arena *arena,
                                      const char *source)
{
    struct glslc_flags all = {.defines = flags->defines, .include_dirs = flags->include_dirs};
    for (size_t i = 0; i < flags->others.count; i++)
        options_from_flags(&all.options, arena, &flags->others.items[i].words);
    return glslc_flags_for_source(&all, arena, source);
}
