#include "client/compilers/dxc/flags.h"

#include "client/compilers/dxc/command.h"
#include "proto/base/path.h"
#include "proto/dxc_options.h"
#include "proto/placeholders.h"

#include <string.h>

/* Returns why a manifest cannot use the option, or null. */
static const char *find_problem(const struct dxc_option *option)
{
    if (option->role == DXC_UNKNOWN)
        return "it lacks a value, or is not an option of DXC that shaderd caches";
    if (option->role == DXC_SOURCE)
        return "it is not an option of DXC";
    if (option->role >= DXC_PREPROCESS)
        return "it names or formats an output";
    if (option->role == DXC_DEBUG && path_rules.standard_output == NULL)
        return "DXC would put the path of a temporary file in the module";
    for (size_t i = 0; i < option->words.count; i++) {
        if (placeholder_is_like(option->words.items[i]))
            return "its value starts with '<'";
    }
    return NULL;
}

static enum flag_kind kind_of(enum dxc_role role)
{
    if (role == DXC_TARGET_ENVIRONMENT)
        return FLAG_TARGET;
    return role == DXC_PROFILE || role == DXC_ENTRY_POINT ? FLAG_PER_SOURCE : FLAG_SHARED;
}

/*
 * Adds a -T flag for probes: the compute profile of the same shader model as `profile`. Probes need
 * it because they drop the per-source flags, which include the user's own -T. For other sources,
 * the user's -T comes later and wins.
 */
static void add_probe_profile(struct compile_flags *flags, struct arena *arena, const char *profile)
{
    struct flag flag = {FLAG_SHARED, {0}};
    VEC_PUSH(arena, &flag.words, "-T");
    VEC_PUSH(arena, &flag.words, arena_printf(arena, "cs%s", profile + strcspn(profile, "_")));
    VEC_PUSH(arena, &flags->others, flag);
}

const char *dxc_take_flag(struct compile_flags *flags, struct arena *arena, struct sources *sources,
                          const char *folder, const struct strings *words, size_t *index)
{
    (void)sources;
    const char *word = words->items[*index];
    const struct dxc_option option = dxc_option_take(arena, words, index);
    const char *problem = text_equal(word, DXC_DXIL_FLAG) ? NULL : find_problem(&option);
    if (problem != NULL)
        return arena_printf(arena, "cannot use '%s': %s", word, problem);
    if (option.role == DXC_PROFILE)
        add_probe_profile(flags, arena, option.value);
    if (option.role == DXC_DEFINE)
        VEC_PUSH(arena, &flags->defines, option.value);
    else if (option.role == DXC_INCLUDE_DIR)
        VEC_PUSH(arena, &flags->include_dirs, path_resolve(arena, folder, option.value));
    else
        VEC_PUSH(arena, &flags->others, (struct flag){kind_of(option.role), option.words});
    return NULL;
}

/* Respells a path that DXC would parse as an option, such as "/Data/a.hlsl". */
static const char *spell_source(struct arena *arena, const char *source)
{
    size_t index = 0;
    const struct strings word = strings_over(&source, 1);
    if (dxc_option_take(arena, &word, &index).role == DXC_SOURCE)
        return source;
    return arena_printf(arena, source[0] == '/' ? "/.%s" : "./%s", source);
}

static void add_others(const struct compile_flags *flags, struct arena *arena,
                       struct strings *words)
{
    struct strings others = {0};
    struct strings profile = {0};
    bool is_spirv = true;
    for (size_t i = 0; i < flags->others.count; i++) {
        const struct strings *flag = &flags->others.items[i].words;
        if (text_equal(flag->items[0], "-spirv") || text_equal(flag->items[0], DXC_DXIL_FLAG))
            is_spirv = text_equal(flag->items[0], "-spirv");
        else if (text_equal(flag->items[0] + 1, "T"))
            profile = *flag;
        else
            strings_extend(arena, &others, flag);
    }
    if (is_spirv)
        VEC_PUSH(arena, words, "-spirv");
    strings_extend(arena, words, &profile);
    strings_extend(arena, words, &others);
}

struct parsed_input dxc_apply_flags(const struct compile_flags *flags, struct arena *arena,
                                    const char *source)
{
    struct strings words = {0};
    VEC_PUSH(arena, &words, spell_source(arena, source));
    add_others(flags, arena, &words);
    const struct strings defines = compile_flags_last_defines(flags, arena);
    for (size_t i = 0; i < defines.count; i++)
        VEC_PUSH(arena, &words, arena_printf(arena, "-D%s", defines.items[i]));
    for (size_t i = 0; i < flags->include_dirs.count; i++) {
        const char *folder = flags->include_dirs.items[i];
        VEC_PUSH(arena, &words, arena_printf(arena, "-I%s", folder[0] != '\0' ? folder : "."));
    }
    VEC_PUSH(arena, &words, "-Fo");
    VEC_PUSH(arena, &words, path_rules.null_device);

    struct parsed_input input = dxc_command_parse(arena, NULL, "", &words)->inputs.items[0];
    /*
     * Debug information holds the path after -Fo, so that path must be the same each time. The
     * module therefore goes to the path of standard output.
     */
    struct request_output *module = &input.outputs.items[0];
    if (module->place == OUTPUT_IN_PLACE)
        *module =
            (struct request_output){module->product, OUTPUT_ON_STDOUT, path_rules.standard_output};
    input.output.path = NULL;
    return input;
}
