#include "client/compilers/glslang/command.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/glslang_options.h"
#include "proto/glslc_options.h"

#include <ctype.h>
#include <string.h>

struct parser {
    struct glslang_command *command;
    struct arena *arena;
    const char *stage;
    bool makes_spirv;
    bool has_moved_defines;   /* `module_flags` and `module_defines` are not in the typed order */
    bool has_active_preamble; /* a -P seen so far may define or use a macro */
};

static void decline(struct glslang_command *command, const char *reason)
{
    if (command->parsed.why_not_plain == NULL)
        command->parsed.why_not_plain = reason;
}

static void drop_define(struct strings *defines, const char *name)
{
    size_t kept = 0;
    for (size_t i = 0; i < defines->count; i++) {
        const char *define = defines->items[i];
        if (!slice_equal((struct slice){define, strcspn(define, "=(")}, slice_of(name)))
            defines->items[kept++] = define;
    }
    defines->count = kept;
}

/*
 * Handles -U by dropping the earlier -D of that name from `module_defines`. That is not equivalent
 * if the macro may be built into glslang, or if a -P may define or use it.
 */
static void take_undefine(struct parser *parser, const char *name)
{
    struct parsed_input *input = &parser->command->input;
    input->orders_defines |= parser->has_active_preamble || text_equal(name, "VULKAN") ||
                             text_after(name, "GL_") != NULL || text_after(name, "__") != NULL;
    parser->has_moved_defines = true;
    drop_define(&input->module_defines, name);
}

/*
 * Handles -P. A preamble that is a single #extension or #define line means the same before or after
 * the -D options. For any other preamble, the order matters.
 */
static void take_preamble(struct parser *parser, const char *text)
{
    struct parsed_input *input = &parser->command->input;
    const bool is_extension = text_after(text, "#extension ") != NULL;
    const bool can_move =
        (is_extension || text_after(text, "#define ") != NULL) && strchr(text, '\n') == NULL;
    const bool moves = input->module_defines.count > 0 || parser->has_moved_defines;
    input->orders_defines |= moves && !can_move;
    parser->has_moved_defines |= moves;
    parser->has_active_preamble |= !(is_extension && can_move);
}

static void take_flag(struct parser *parser, const struct glslang_option *option)
{
    struct parsed_input *input = &parser->command->input;
    const enum glslang_role role = option->role;
    /*
     * On a miss, the defines are passed after the flags. Defines that must come before this option
     * therefore become flags.
     */
    if (role == GLSLANG_UNDEFINE || role == GLSLANG_PREAMBLE) {
        for (size_t i = 0; i < input->defines.count; i++)
            VEC_PUSH(parser->arena, &input->flags,
                     arena_printf(parser->arena, "-D%s", input->defines.items[i]));
        input->defines.count = 0;
    }
    strings_extend(parser->arena, &input->flags, &option->words);
    if (role == GLSLANG_PREAMBLE)
        take_preamble(parser, option->value);
    if (role == GLSLANG_UNDEFINE)
        take_undefine(parser, option->value);
    else if (role != GLSLANG_HEX)
        strings_extend(parser->arena, &input->module_flags, &option->words);
    parser->makes_spirv |= role == GLSLANG_TARGET;
    if (role == GLSLANG_STAGE)
        parser->stage = option->value;
    input->is_debug |= role == GLSLANG_DEBUG || role == GLSLANG_SOURCE_DEBUG;
    input->may_embed_command |= role == GLSLANG_SOURCE_DEBUG;
    if (role == GLSLANG_HEX || role == GLSLANG_NO_LINK) {
        const enum product product = role == GLSLANG_HEX ? PRODUCT_HEX : PRODUCT_UNLINKED;
        if (input->product != PRODUCT_MODULE && input->product != product)
            decline(parser->command, "glslang was asked for an unlinked module as text");
        input->product = product;
    }
}

static void take_define(struct parser *parser, const char *define)
{
    VEC_PUSH(parser->arena, &parser->command->input.defines, define);
    VEC_PUSH(parser->arena, &parser->command->input.module_defines, define);
}

static void take_option(struct parser *parser, const struct strings *arguments, size_t *index)
{
    struct glslang_command *command = parser->command;
    const struct glslang_option option = glslang_option_take(parser->arena, arguments, index);
    if (option.role == GLSLANG_UNCACHED)
        decline(command, option.value);
    else if (option.role == GLSLANG_OUTPUT)
        command->input.output.path = option.value;
    else if (option.role == GLSLANG_DEPFILE)
        command->depfile = option.value;
    else if (option.role == GLSLANG_DEFINE)
        take_define(parser, option.value);
    else if (option.role == GLSLANG_INCLUDE_DIR)
        VEC_PUSH(parser->arena, &command->input.include_dirs, option.value);
    else
        take_flag(parser, &option);
    /*
     * If the command ends with a binding and its descriptor set, as in "--shift-UBO-binding 10 1",
     * older versions of glslang treat the set as an input file. A miss would behave differently,
     * because shaderd then puts other arguments last.
     */
    if (option.words.count > 2 && *index + 1 == arguments->count &&
        isdigit((unsigned char)arguments->items[*index - 1][0]))
        decline(command, "the command ends with a binding and its set");
}

/* Works out the suffix and the default output. Both x.vert and x.vert.glsl name a stage. */
static void deduce_names(struct parser *parser)
{
    struct parsed_input *input = &parser->command->input;
    const char *name = path_name(input->source_name);
    const char *stage = path_extension(name);
    input->path_effect = stage;
    if (text_equal(stage, "glsl") || text_equal(stage, "hlsl")) {
        stage = path_extension(
            arena_copy(parser->arena, (struct slice){name, (size_t)(stage - name) - 1}).data);
        input->path_effect = arena_printf(parser->arena, "%s.%s", stage, input->path_effect);
    }
    if (parser->stage != NULL)
        stage = parser->stage;
    if (stage_from_extension(stage) == STAGE_NONE || text_equal(input->path_effect, "conf"))
        decline(parser->command, "the stage is not known");
    else if (input->output.path == NULL)
        input->output.path = arena_printf(parser->arena, "%s.spv", stage);
}

const struct parsed_command *glslang_command_parse(struct arena *arena, struct sources *sources,
                                                   const char *folder,
                                                   const struct strings *arguments)
{
    (void)sources;
    (void)folder;
    struct glslang_command *command = ARENA_NEW(arena, struct glslang_command, 1);
    command->input.product = PRODUCT_MODULE;
    struct parser parser = {.command = command, .arena = arena};
    size_t input_count = 0;
    for (size_t i = 0; i < arguments->count; i++) {
        if (arguments->items[i][0] == '-') {
            take_option(&parser, arguments, &i);
        } else {
            command->input.source_name = arguments->items[i];
            input_count++;
        }
    }
    /* Debug information lists the options in order, so moving a define changes the module. */
    command->input.orders_defines |= parser.has_moved_defines && command->input.is_debug;
    if (input_count != 1)
        decline(command, "glslang was not given exactly one input");
    if (!parser.makes_spirv)
        decline(command, "glslang was not asked for SPIR-V");
    if (command->parsed.why_not_plain == NULL)
        deduce_names(&parser);
    command->target = command->input.output.path;
    /*
     * glslang treats "-" as a file name, whereas the rest of shaderd treats it as standard output.
     */
    if (command->input.output.path != NULL && text_equal(command->input.output.path, "-"))
        command->input.output.path = "./-";
    command->input.output.product = command->input.product;
    command->input.output.is_certain = command->parsed.why_not_plain == NULL;
    VEC_PUSH(arena, &command->parsed.inputs, command->input);
    return &command->parsed;
}

const struct glslang_command *glslang_command_of(const struct parsed_command *parsed)
{
    return CONTAINER_OF(mem_unconst(parsed), struct glslang_command, parsed);
}
