#include "client/compilers/glslang/flags.h"

#include "client/compilers/glslang/command.h"
#include "client/exec/arguments.h"
#include "proto/base/path.h"
#include "proto/glslang_options.h"

const char *glslang_take_flag(struct compile_flags *flags, struct arena *arena,
                              struct sources *sources, const char *folder,
                              const struct strings *words, size_t *index)
{
    (void)sources;
    const char *word = words->items[*index];
    const struct glslang_option option = glslang_option_take(arena, words, index);
    struct flag flag = {FLAG_SHARED, option.words};
    switch (option.role) {
    case GLSLANG_UNCACHED:
        return arena_printf(arena, "cannot use '%s': the toolchain is a glslang, and %s", word,
                            option.value);
    case GLSLANG_OUTPUT:
    case GLSLANG_DEPFILE:
    case GLSLANG_HEX:
        return arena_printf(arena, "cannot use '%s': it names or formats an output", word);
    case GLSLANG_UNDEFINE:
        return arena_printf(arena, "cannot use '%s': a define of null leaves a macro undefined",
                            word);
    case GLSLANG_DEFINE:
        VEC_PUSH(arena, &flags->defines, option.value);
        return NULL;
    case GLSLANG_INCLUDE_DIR:
        VEC_PUSH(arena, &flags->include_dirs, path_resolve(arena, folder, option.value));
        return NULL;
    case GLSLANG_TARGET:
        flag.kind = FLAG_TARGET;
        break;
    case GLSLANG_STAGE:
        flag.kind = FLAG_STAGE;
        break;
    case GLSLANG_HLSL:
    case GLSLANG_ENTRY_POINT:
    case GLSLANG_NO_LINK:
        flag.kind = FLAG_PER_SOURCE;
        break;
    case GLSLANG_PLAIN:
    case GLSLANG_LANGUAGE_RULES:
    case GLSLANG_DEBUG:
    case GLSLANG_SOURCE_DEBUG:
    case GLSLANG_PREAMBLE:
        break;
    }
    VEC_PUSH(arena, &flags->others, flag);
    return NULL;
}

/* Returns whether a flag chooses Vulkan or OpenGL. A version of SPIR-V alone does not. */
static bool names_client(const struct compile_flags *flags)
{
    for (size_t i = 0; i < flags->others.count; i++) {
        const struct flag *flag = &flags->others.items[i];
        if (flag->kind == FLAG_TARGET &&
            text_after(flag->words.items[flag->words.count - 1], "spirv") == NULL)
            return true;
    }
    return false;
}

struct parsed_input glslang_apply_flags(const struct compile_flags *flags, struct arena *arena,
                                        const char *source)
{
    struct request request = {.defines = compile_flags_last_defines(flags, arena),
                              .include_dirs = flags->include_dirs};
    if (!names_client(flags))
        VEC_PUSH(arena, &request.flags, "-V");
    for (size_t i = 0; i < flags->others.count; i++)
        strings_extend(arena, &request.flags, &flags->others.items[i].words);
    request.source_name = source[0] == '-' ? arena_printf(arena, "./%s", source) : source;
    /*
     * Parsing the flags as a command line gives the key that the same command gets from
     * shaderd-glslang.
     */
    const struct strings arguments = arguments_for_request(arena, &request, "");
    struct parsed_input input = glslang_command_parse(arena, NULL, "", &arguments)->inputs.items[0];
    input.output.path = NULL;
    return input;
}
