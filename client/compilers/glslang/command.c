#include "client/compilers/glslang/command.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/glslc_options.h"

#include <string.h>

enum role {
    ROLE_PLAIN,
    ROLE_SPIRV, /* asks for a module */
    ROLE_DEBUG,
    ROLE_SOURCE_DEBUG,
    ROLE_HEX,
    ROLE_STAGE,
    ROLE_OUTPUT,
    ROLE_DEPFILE,
};

/* None of these reads or writes a file that is not listed here. */
static const struct rule {
    const char *spelling;
    bool takes_value;
    enum role role;
} rules[] = {
    {"-V", false, ROLE_SPIRV},
    {"-V100", false, ROLE_SPIRV},
    {"-G", false, ROLE_SPIRV},
    {"-G100", false, ROLE_SPIRV},
    {"--target-env", true, ROLE_SPIRV},
    {"-g", false, ROLE_DEBUG},
    {"-gV", false, ROLE_SOURCE_DEBUG},
    {"-gVS", false, ROLE_SOURCE_DEBUG},
    {"-x", false, ROLE_HEX},
    {"--vn", true, ROLE_HEX},
    {"--variable-name", true, ROLE_HEX},
    {"-S", true, ROLE_STAGE},
    {"-o", true, ROLE_OUTPUT},
    {"--depfile", true, ROLE_DEPFILE},
    {"--quiet", false, ROLE_PLAIN},
    {"-D", false, ROLE_PLAIN},
    {"-e", true, ROLE_PLAIN},
    {"-g0", false, ROLE_PLAIN},
    {"-Od", false, ROLE_PLAIN},
    {"-Os", false, ROLE_PLAIN},
    {"-w", false, ROLE_PLAIN},
    {"--aml", false, ROLE_PLAIN},
    {"--amb", false, ROLE_PLAIN},
    {"--auto-map-locations", false, ROLE_PLAIN},
    {"--auto-map-bindings", false, ROLE_PLAIN},
    {"--glsl-version", true, ROLE_PLAIN},
    {"--invert-y", false, ROLE_PLAIN},
    {"--nan-clamp", false, ROLE_PLAIN},
    {"--spirv-val", false, ROLE_PLAIN},
};

struct parser {
    struct glslang_command *command;
    struct arena *arena;
    const char *stage;
    bool makes_spirv;
};

static void decline(struct glslang_command *command, const char *reason)
{
    if (command->parsed.why_not_plain == NULL)
        command->parsed.why_not_plain = reason;
}

static void take_by_rule(struct parser *parser, const struct rule *rule, const char *value)
{
    struct glslang_command *command = parser->command;
    if (rule->role == ROLE_OUTPUT || rule->role == ROLE_DEPFILE) {
        *(rule->role == ROLE_OUTPUT ? &command->input.output.path : &command->depfile) = value;
        return;
    }
    VEC_PUSH(parser->arena, &command->input.flags, rule->spelling);
    if (value != NULL)
        VEC_PUSH(parser->arena, &command->input.flags, value);
    parser->makes_spirv |= rule->role == ROLE_SPIRV;
    command->input.is_debug |= rule->role == ROLE_DEBUG || rule->role == ROLE_SOURCE_DEBUG;
    command->may_embed_command |= rule->role == ROLE_SOURCE_DEBUG;
    if (rule->role == ROLE_HEX)
        command->input.product = PRODUCT_HEX;
    if (rule->role == ROLE_STAGE)
        parser->stage = value;
}

static void take_option(struct parser *parser, const struct strings *arguments, size_t *index)
{
    struct glslang_command *command = parser->command;
    const char *argument = arguments->items[*index];
    for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        if (text_equal(argument, rule->spelling) && *index + rule->takes_value < arguments->count) {
            take_by_rule(parser, rule, rule->takes_value ? arguments->items[++*index] : NULL);
            return;
        }
    }
    const bool has_value = argument[1] != '\0' && argument[2] != '\0';
    if (has_value && (argument[1] == 'D' || argument[1] == 'I'))
        VEC_PUSH(parser->arena,
                 argument[1] == 'D' ? &command->input.defines : &command->input.include_dirs,
                 argument + 2);
    else
        decline(command,
                arena_printf(parser->arena, "the glslang option %.*s is not known",
                             argument[1] == '-' ? (int)strcspn(argument, "=") : 2, argument));
}

/* x.vert names its stage, and so does x.vert.glsl. */
static void deduce_names(struct parser *parser)
{
    struct glslang_command *command = parser->command;
    const char *name = path_name(command->input.source_name);
    const char *stage = path_extension(name);
    command->input.suffix = stage;
    if (text_equal(stage, "glsl") || text_equal(stage, "hlsl")) {
        stage = path_extension(
            arena_copy(parser->arena, (struct slice){name, (size_t)(stage - name) - 1}).data);
        command->input.suffix = arena_printf(parser->arena, "%s.%s", stage, command->input.suffix);
    }
    if (parser->stage != NULL)
        stage = parser->stage;
    if (stage_from_extension(stage) == STAGE_NONE || text_equal(command->input.suffix, "conf"))
        decline(command, "the stage is not known");
    else if (command->input.output.path == NULL)
        command->input.output.path = arena_printf(parser->arena, "%s.spv", stage);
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
    if (input_count != 1)
        decline(command, "glslang was not given exactly one input");
    if (!parser.makes_spirv)
        decline(command, "glslang was not asked for SPIR-V");
    if (command->parsed.why_not_plain == NULL)
        deduce_names(&parser);
    command->target = command->input.output.path;
    /* To glslang, "-" is a file's name. */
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
