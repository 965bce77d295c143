#include "proto/glslc_options.h"

#include "proto/base/mem.h"
#include "proto/glslc_limits.h"

#include <ctype.h>
#include <string.h>

static const struct {
    const char *extension;
    const char *name;
} stages[STAGE_COUNT] = {
    [STAGE_VERTEX] = {"vert", "vertex"},
    [STAGE_FRAGMENT] = {"frag", "fragment"},
    [STAGE_TESS_CONTROL] = {"tesc", "tesscontrol"},
    [STAGE_TESS_EVALUATION] = {"tese", "tesseval"},
    [STAGE_GEOMETRY] = {"geom", "geometry"},
    [STAGE_COMPUTE] = {"comp", "compute"},
    [STAGE_RAY_GENERATION] = {"rgen", "rgen"},
    [STAGE_ANY_HIT] = {"rahit", "rahit"},
    [STAGE_CLOSEST_HIT] = {"rchit", "rchit"},
    [STAGE_MISS] = {"rmiss", "rmiss"},
    [STAGE_INTERSECTION] = {"rint", "rint"},
    [STAGE_CALLABLE] = {"rcall", "rcall"},
    [STAGE_TASK] = {"task", "task"},
    [STAGE_MESH] = {"mesh", "mesh"},
};

enum syntax {
    SYNTAX_FIXED,     /* -X */
    SYNTAX_TEXT,      /* -X=TEXT */
    SYNTAX_NUMBER,    /* -X=NUMBER */
    SYNTAX_STAGE,     /* -X=STAGE */
    SYNTAX_LIMITS,    /* -X=NAME VALUE ..., all in one word */
    SYNTAX_BASE,      /* -X [STAGE] NUMBER */
    SYNTAX_REGISTERS, /* -X [STAGE] REGISTER SET BINDING ... */
};

struct rule {
    const char *spelling; /* if it ends in =, the value follows in the same word */
    enum option_id id;
    uint32_t value;
    enum syntax syntax;
};

static const struct rule rules[] = {
    {"-O", OPTION_OPTIMIZE, OPTIMIZE_SPEED, SYNTAX_FIXED},
    {"-Os", OPTION_OPTIMIZE, OPTIMIZE_SIZE, SYNTAX_FIXED},
    {"-O0", OPTION_OPTIMIZE, OPTIMIZE_NONE, SYNTAX_FIXED},
    {"--target-env=vulkan", OPTION_TARGET_ENV, TARGET_VULKAN_1_0, SYNTAX_FIXED},
    {"--target-env=vulkan1.0", OPTION_TARGET_ENV, TARGET_VULKAN_1_0, SYNTAX_FIXED},
    {"--target-env=vulkan1.1", OPTION_TARGET_ENV, TARGET_VULKAN_1_1, SYNTAX_FIXED},
    {"--target-env=vulkan1.2", OPTION_TARGET_ENV, TARGET_VULKAN_1_2, SYNTAX_FIXED},
    {"--target-env=vulkan1.3", OPTION_TARGET_ENV, TARGET_VULKAN_1_3, SYNTAX_FIXED},
    {"--target-env=vulkan1.4", OPTION_TARGET_ENV, TARGET_VULKAN_1_4, SYNTAX_FIXED},
    {"--target-env=opengl", OPTION_TARGET_ENV, TARGET_OPENGL, SYNTAX_FIXED},
    {"--target-env=opengl4.5", OPTION_TARGET_ENV, TARGET_OPENGL, SYNTAX_FIXED},
    {"--target-spv=spv1.0", OPTION_TARGET_SPV, 0x10000, SYNTAX_FIXED},
    {"--target-spv=spv1.1", OPTION_TARGET_SPV, 0x10100, SYNTAX_FIXED},
    {"--target-spv=spv1.2", OPTION_TARGET_SPV, 0x10200, SYNTAX_FIXED},
    {"--target-spv=spv1.3", OPTION_TARGET_SPV, 0x10300, SYNTAX_FIXED},
    {"--target-spv=spv1.4", OPTION_TARGET_SPV, 0x10400, SYNTAX_FIXED},
    {"--target-spv=spv1.5", OPTION_TARGET_SPV, 0x10500, SYNTAX_FIXED},
    {"--target-spv=spv1.6", OPTION_TARGET_SPV, 0x10600, SYNTAX_FIXED},
    {"-fshader-stage=", OPTION_STAGE, 0, SYNTAX_STAGE},
    {"-xglsl", OPTION_LANGUAGE, LANGUAGE_GLSL, SYNTAX_FIXED},
    {"-xhlsl", OPTION_LANGUAGE, LANGUAGE_HLSL, SYNTAX_FIXED},
    {"-fentry-point=", OPTION_ENTRY_POINT, 0, SYNTAX_TEXT},
    {"-fmax-id-bound=", OPTION_MAX_ID_BOUND, 0, SYNTAX_NUMBER},
    {"-g", OPTION_DEBUG, 0, SYNTAX_FIXED},
    {"-w", OPTION_NO_WARNINGS, 0, SYNTAX_FIXED},
    {"-Werror", OPTION_WARNINGS_AS_ERRORS, 0, SYNTAX_FIXED},
    {"-fauto-bind-uniforms", OPTION_AUTO_BIND_UNIFORMS, 0, SYNTAX_FIXED},
    {"-fauto-combined-image-sampler", OPTION_AUTO_COMBINED_IMAGE_SAMPLER, 0, SYNTAX_FIXED},
    {"-fauto-map-locations", OPTION_AUTO_MAP_LOCATIONS, 0, SYNTAX_FIXED},
    {"-fhlsl-iomap", OPTION_HLSL_IOMAP, 0, SYNTAX_FIXED},
    {"-fhlsl-offsets", OPTION_HLSL_OFFSETS, 0, SYNTAX_FIXED},
    {"-fhlsl_functionality1", OPTION_HLSL_FUNCTIONALITY1, 0, SYNTAX_FIXED},
    {"-fhlsl-functionality1", OPTION_HLSL_FUNCTIONALITY1, 0, SYNTAX_FIXED},
    {"-fhlsl-16bit-types", OPTION_HLSL_16BIT_TYPES, 0, SYNTAX_FIXED},
    {"-finvert-y", OPTION_INVERT_Y, 0, SYNTAX_FIXED},
    {"-fnan-clamp", OPTION_NAN_CLAMP, 0, SYNTAX_FIXED},
    {"-fpreserve-bindings", OPTION_PRESERVE_BINDINGS, 0, SYNTAX_FIXED},
    {"-std=", OPTION_STANDARD, 0, SYNTAX_TEXT},
    {"-flimit=", OPTION_LIMIT, 0, SYNTAX_LIMITS},
    {"-fimage-binding-base", OPTION_BINDING_BASE, RESOURCE_IMAGE, SYNTAX_BASE},
    {"-fsampler-binding-base", OPTION_BINDING_BASE, RESOURCE_SAMPLER, SYNTAX_BASE},
    {"-ftexture-binding-base", OPTION_BINDING_BASE, RESOURCE_TEXTURE, SYNTAX_BASE},
    {"-fubo-binding-base", OPTION_BINDING_BASE, RESOURCE_BUFFER, SYNTAX_BASE},
    {"-fcbuffer-binding-base", OPTION_BINDING_BASE, RESOURCE_BUFFER, SYNTAX_BASE},
    {"-fssbo-binding-base", OPTION_BINDING_BASE, RESOURCE_STORAGE_BUFFER, SYNTAX_BASE},
    {"-fuav-binding-base", OPTION_BINDING_BASE, RESOURCE_UAV, SYNTAX_BASE},
    {"-fresource-set-binding", OPTION_REGISTER, 0, SYNTAX_REGISTERS},
};

enum stage stage_from_extension(const char *extension)
{
    for (enum stage stage = STAGE_VERTEX; stage < STAGE_COUNT; stage++) {
        if (text_equal(extension, stages[stage].extension))
            return stage;
    }
    return STAGE_NONE;
}

bool option_is_per_input(enum option_id id)
{
    return id == OPTION_STAGE || id == OPTION_LANGUAGE || id == OPTION_ENTRY_POINT;
}

static enum stage stage_from_name(const char *name)
{
    for (enum stage stage = STAGE_VERTEX; stage < STAGE_COUNT; stage++) {
        if (text_equal(name, stages[stage].name))
            return stage;
    }
    return stage_from_extension(name);
}

static bool parse_u32(const char *text, int64_t *number)
{
    uint64_t parsed = 0;
    const bool valid = text_to_number(text, 0, UINT32_MAX, &parsed);
    *number = valid ? (int64_t)parsed : 0;
    return valid;
}

static const char *next_word(struct arena *arena, struct slice *text)
{
    *text = slice_trim(*text);
    struct slice word = {text->data, 0};
    while (word.size < text->size && !isspace((unsigned char)word.data[word.size]))
        word.size++;
    *text = slice_after(*text, word.size);
    return arena_copy(arena, word).data;
}

bool options_add_limits(struct options *options, struct arena *arena, struct slice text)
{
    if (slice_contains(text, SLICE("\0")))
        return false;
    for (const char *name; (name = next_word(arena, &text))[0] != '\0';) {
        const char *setting = next_word(arena, &text);
        const bool negative = setting[0] == '-';
        uint64_t magnitude = 0;
        struct option option = {.id = OPTION_LIMIT};
        const enum resource_limit_kind kind = resource_limit_find(name, &option.value);
        if (kind == RESOURCE_LIMIT_UNKNOWN ||
            !text_to_number(setting + negative, 10, INT32_MAX, &magnitude))
            return false;
        if (kind == RESOURCE_LIMIT_IGNORED)
            continue;
        option.number = negative ? -(int64_t)magnitude : (int64_t)magnitude;
        VEC_PUSH(arena, &option.words, arena_printf(arena, "-flimit=%s %s", name, setting));
        VEC_PUSH(arena, options, option);
    }
    return true;
}

static void take_optional_stage(struct option *option, struct arena *arena,
                                const struct strings *arguments, size_t *index)
{
    if (*index + 1 < arguments->count)
        option->stage = stage_from_name(arguments->items[*index + 1]);
    if (option->stage != STAGE_NONE)
        VEC_PUSH(arena, &option->words, arguments->items[++*index]);
}

static bool take_base(struct option *option, struct arena *arena, const struct strings *arguments,
                      size_t *index)
{
    take_optional_stage(option, arena, arguments, index);
    if (*index + 1 >= arguments->count)
        return false;
    VEC_PUSH(arena, &option->words, arguments->items[++*index]);
    return parse_u32(arguments->items[*index], &option->number);
}

/*
 * Takes triples of register, set and binding for as long as three words follow that do not start
 * with a dash, as glslc does.
 */
static bool take_registers(struct options *options, struct option head, struct arena *arena,
                           const struct strings *arguments, size_t *index)
{
    take_optional_stage(&head, arena, arguments, index);
    const size_t before = options->count;
    for (; *index + 3 < arguments->count; *index += 3) {
        const struct strings triple = strings_over(&arguments->items[*index + 1], 3);
        if (triple.items[0][0] == '-' || triple.items[1][0] == '-' || triple.items[2][0] == '-')
            break;
        /*
         * Each triple becomes a separate option, which a worker parses again. A register that is
         * named like a stage is refused, because that parse would take it for the optional stage.
         */
        if (stage_from_name(triple.items[0]) != STAGE_NONE ||
            !parse_u32(triple.items[1], &head.number) || !parse_u32(triple.items[2], &head.number))
            return false;
        struct option option = {.id = head.id, .stage = head.stage};
        strings_extend(arena, &option.words, &head.words);
        strings_extend(arena, &option.words, &triple);
        VEC_PUSH(arena, options, option);
    }
    return options->count > before;
}

static bool take_by_rule(struct options *options, const struct rule *rule, struct arena *arena,
                         const struct strings *arguments, size_t *index)
{
    const char *argument = arguments->items[*index];
    struct option option = {
        .id = rule->id, .value = rule->value, .text = argument + strlen(rule->spelling)};
    VEC_PUSH(arena, &option.words, argument);

    bool valid = true;
    switch (rule->syntax) {
    case SYNTAX_FIXED:
    case SYNTAX_TEXT:
        break;
    case SYNTAX_NUMBER:
        valid = parse_u32(option.text, &option.number);
        break;
    case SYNTAX_STAGE:
        option.stage = stage_from_name(option.text);
        valid = option.stage != STAGE_NONE;
        break;
    case SYNTAX_BASE:
        valid = take_base(&option, arena, arguments, index);
        break;
    case SYNTAX_LIMITS:
        return options_add_limits(options, arena, slice_of(option.text));
    case SYNTAX_REGISTERS:
        return take_registers(options, option, arena, arguments, index);
    }
    if (valid)
        VEC_PUSH(arena, options, option);
    return valid;
}

enum option_status options_take(struct options *options, struct arena *arena,
                                const struct strings *arguments, size_t *index)
{
    const char *argument = arguments->items[*index];
    for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        const char *rest = text_after(argument, rule->spelling);
        if (rest != NULL && (rest[0] == '\0' || rest[-1] == '='))
            return take_by_rule(options, rule, arena, arguments, index) ? OPTION_TAKEN
                                                                        : OPTION_INVALID;
    }
    return OPTION_UNKNOWN;
}

void options_add(struct options *options, struct arena *arena, const char *argument)
{
    const struct strings arguments = strings_over(&argument, 1);
    size_t index = 0;
    options_take(options, arena, &arguments, &index);
}

bool options_from_flags(struct options *options, struct arena *arena, const struct strings *flags)
{
    for (size_t i = 0; i < flags->count; i++) {
        if (options_take(options, arena, flags, &i) != OPTION_TAKEN)
            return false;
    }
    return true;
}

struct strings options_to_flags(const struct options *options, struct arena *arena)
{
    struct strings flags = {0};
    for (enum option_id id = OPTION_TARGET_ENV; id < OPTION_STANDARD; id++) {
        const struct option *last = options_find(options, id);
        if (last != NULL)
            strings_extend(arena, &flags, &last->words);
    }
    for (size_t i = 0; i < options->count; i++) {
        if (options->items[i].id >= OPTION_STANDARD)
            strings_extend(arena, &flags, &options->items[i].words);
    }
    return flags;
}

const struct option *options_find(const struct options *options, enum option_id id)
{
    for (size_t i = options->count; i > 0; i--) {
        if (options->items[i - 1].id == id)
            return &options->items[i - 1];
    }
    return NULL;
}

uint32_t options_value(const struct options *options, enum option_id id)
{
    const struct option *option = options_find(options, id);
    return option != NULL ? option->value : 0;
}
