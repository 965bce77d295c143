#include "client/compilers/spirv_tools/flags.h"

#include "proto/base/path.h"
#include "proto/placeholders.h"

/*
 * Parses the flags as a command line of the tool. The input and the output come first, so that no
 * flag can consume them as its values.
 */
static const struct parsed_command *parse_with(const struct compile_flags *flags,
                                               struct arena *arena, const char *source)
{
    struct strings words = {0};
    VEC_PUSH(arena, &words, "input");
    VEC_PUSH(arena, &words, flags->compiler->dialect == DIALECT_SPIRV_OPT ? "-o" : "--output");
    VEC_PUSH(arena, &words, path_rules.null_device);
    for (size_t i = 0; i < flags->others.count; i++)
        strings_extend(arena, &words, &flags->others.items[i].words);
    const struct parsed_command *command = flags->compiler->parse(arena, NULL, "", &words);
    command->inputs.items[0].source_name = source;
    return command;
}

const char *spirv_tool_take_flag(struct compile_flags *flags, struct arena *arena,
                                 struct sources *sources, const char *folder,
                                 const struct strings *words, size_t *index)
{
    (void)sources;
    (void)folder;
    const struct strings rest = strings_over(words->items + *index, words->count - *index);
    *index = words->count - 1;
    VEC_PUSH(arena, &flags->others, (struct flag){FLAG_SHARED, rest});
    bool is_usable = parse_with(flags, arena, "")->why_not_plain == NULL;
    for (size_t i = 0; i < rest.count; i++)
        is_usable &= !placeholder_is_like(rest.items[i]);
    return is_usable ? NULL
                     : "a step's flags must not name a file, or ask for help or for a report";
}

struct parsed_input spirv_tool_apply_flags(const struct compile_flags *flags, struct arena *arena,
                                           const char *source)
{
    return parse_with(flags, arena, source)->inputs.items[0];
}
