#include "client/compilers/glslc/flags.h"

#include "client/exec/arguments.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/base/shell.h"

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

void glslc_flags_take_only(struct glslc_flags *flags, struct arena *arena, struct sources *sources,
                           const char *folder, const struct strings *arguments, size_t *index)
{
    if (!glslc_flags_take(flags, arena, sources, folder, arguments, index))
        complain(flags, arena_printf(arena, "'%s' is not a glslc flag that shapes a compile",
                                     arguments->items[*index]));
}

void glslc_flags_parse(struct glslc_flags *flags, struct arena *arena, struct sources *sources,
                       const struct strings *arguments)
{
    for (size_t i = 0; i < arguments->count; i++)
        glslc_flags_take_only(flags, arena, sources, "", arguments, &i);
}

struct glslc_flags glslc_flags_shared_options(const struct glslc_flags *flags, struct arena *arena)
{
    struct glslc_flags kept = {0};
    for (size_t i = 0; i < flags->options.count; i++) {
        if (!option_is_per_input(flags->options.items[i].id))
            VEC_PUSH(arena, &kept.options, flags->options.items[i]);
    }
    return kept;
}

void glslc_flags_extend(struct glslc_flags *flags, struct arena *arena,
                        const struct glslc_flags *more)
{
    for (size_t i = 0; i < more->options.count; i++)
        VEC_PUSH(arena, &flags->options, more->options.items[i]);
    strings_extend(arena, &flags->defines, &more->defines);
    strings_extend(arena, &flags->include_dirs, &more->include_dirs);
    strings_extend(arena, &flags->limit_files, &more->limit_files);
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
        .suffix = suffix,
        .is_debug = options_find(&options, OPTION_DEBUG) != NULL,
    };
}

void glslc_flags_apply(const struct glslc_flags *flags, struct task *task, const char *source_name)
{
    struct parsed_input input = glslc_flags_for_source(flags, &task->arena, source_name);
    input.output.path = task->request.output_name;
    task_set_input(task, &input);
}

const char *glslc_flags_line(struct arena *arena, const struct request *request, const char *output)
{
    const struct strings words = arguments_for_request(arena, request, output);
    return shell_join(arena, &words);
}

void glslc_flags_describe(struct task *task, const struct setup *setup)
{
    struct arena *arena = &task->arena;
    struct request *request = &task->request;
    request->command =
        arena_printf(arena, "%s%s %s", request->validates ? "SHADERD_VALIDATE=strict " : "",
                     setup->command, glslc_flags_line(arena, request, "/dev/null"));
}
