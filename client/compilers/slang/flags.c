#include "client/compilers/slang/flags.h"

#include "client/compilers/slang/command.h"
#include "proto/base/path.h"
#include "proto/placeholders.h"
#include "proto/slang_options.h"

/* Returns why a manifest cannot hold the option, or null. */
static const char *find_problem(struct slang_option option)
{
    for (size_t i = 0; i < option.words.count; i++) {
        if (placeholder_is_like(option.words.items[i]))
            return "a word starts with '<'";
    }
    switch (option.role) {
    case SLANG_UNKNOWN:
        return "it lacks a value, or is no option of slangc that shaderd can cache";
    case SLANG_INPUT:
        return "it is no option of slangc";
    case SLANG_TARGET:
        return slang_target_named(option.value) == NULL
                   ? "the target must be spirv, spirv-asm, dxil, dxil-asm, glsl, hlsl, metal or "
                     "wgsl"
                   : NULL;
    case SLANG_DEFINE:
        return option.value[0] == '\0' ? "the define is empty" : NULL;
    case SLANG_NO_CODE:
    case SLANG_PREPROCESS:
    case SLANG_EMBED:
    case SLANG_SEPARATE_DEBUG:
    case SLANG_OUTPUT:
    case SLANG_DEBUG_OUTPUT:
    case SLANG_REFLECTION:
    case SLANG_DEPFILE:
        return "it names or formats an output";
    default:
        return NULL;
    }
}

static enum flag_kind kind_of(enum slang_role role)
{
    if (role == SLANG_ENTRY_POINT || role == SLANG_STAGE || role == SLANG_LANGUAGE)
        return FLAG_PER_SOURCE;
    return role == SLANG_TARGET || role == SLANG_PROFILE ? FLAG_TARGET : FLAG_SHARED;
}

const char *slang_take_flag(struct compile_flags *flags, struct arena *arena,
                            struct sources *sources, const char *folder,
                            const struct strings *words, size_t *index)
{
    (void)sources;
    const struct slang_option option = slang_option_take(words, index);
    const char *problem = find_problem(option);
    if (problem != NULL)
        return arena_printf(arena, "cannot use '%s': %s", option.words.items[0], problem);
    if (option.role == SLANG_DEFINE)
        VEC_PUSH(arena, &flags->defines, option.value);
    else if (option.role == SLANG_INCLUDE_DIR)
        VEC_PUSH(arena, &flags->include_dirs, path_resolve(arena, folder, option.value));
    else
        VEC_PUSH(arena, &flags->others, (struct flag){kind_of(option.role), option.words});
    return NULL;
}

static enum slang_role role_of(const struct flag *flag)
{
    size_t index = 0;
    return slang_option_take(&flag->words, &index).role;
}

/*
 * Returns whether a later flag overrides the flag at `index`. In a manifest the later flag must
 * win, but slangc treats a second target as a request for another output, and a second profile or
 * stage as a conflict. A stage does not override one that belongs to an earlier entry point.
 */
static bool is_overridden(const struct compile_flags *flags, size_t index)
{
    const enum slang_role role = role_of(&flags->others.items[index]);
    if (role != SLANG_TARGET && role != SLANG_PROFILE && role != SLANG_STAGE)
        return false;
    for (size_t i = index + 1; i < flags->others.count; i++) {
        const enum slang_role later = role_of(&flags->others.items[i]);
        if (later == role || (role == SLANG_STAGE && later == SLANG_ENTRY_POINT))
            return later == role;
    }
    return false;
}

static void add_option(struct arena *arena, struct strings *words, const char *name,
                       const char *value)
{
    VEC_PUSH(arena, words, name);
    VEC_PUSH(arena, words, value);
}

struct parsed_input slang_apply_flags(const struct compile_flags *flags, struct arena *arena,
                                      const char *source)
{
    struct strings words = {0};
    VEC_PUSH(arena, &words, source[0] == '-' ? arena_printf(arena, "./%s", source) : source);
    bool has_target = false;
    for (size_t i = 0; i < flags->others.count; i++) {
        has_target |= role_of(&flags->others.items[i]) == SLANG_TARGET;
        if (!is_overridden(flags, i))
            strings_extend(arena, &words, &flags->others.items[i].words);
    }
    if (!has_target)
        add_option(arena, &words, "-target", "spirv");
    /* In a manifest the later define must win, but Slang keeps the first value of a macro. */
    const struct strings defines = compile_flags_last_defines(flags, arena);
    for (size_t i = 0; i < defines.count; i++)
        add_option(arena, &words, "-D", defines.items[i]);
    for (size_t i = 0; i < flags->include_dirs.count; i++)
        add_option(arena, &words, "-I", flags->include_dirs.items[i]);
    add_option(arena, &words, "-o", "output");
    struct parsed_input input = slang_command_parse(arena, NULL, "", &words)->inputs.items[0];
    input.output.path = NULL;
    return input;
}
