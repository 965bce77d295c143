/* The command line of spirv-cross: options, one input, and "--output OUTPUT" or standard output. */
#include "client/compilers/listed_outputs.h"
#include "client/compilers/spirv_tools/flags.h"
#include "client/compilers/spirv_tools/spirv_tools.h"
#include "proto/base/mem.h"
#include "proto/placeholders.h"

/*
 * The options that are followed by values. An option that is missing here does no harm: its values
 * look like further inputs, and such a command runs as typed.
 */
static const struct {
    const char *name;
    size_t value_count;
} options[] = {
    {"--cpp-interface-name", 1},
    {"--entry", 1},
    {"--extension", 1},
    {"--force-recompile-max-debug-iterations", 1},
    {"--glsl-ovr-multiview-view-count", 1},
    {"--glsl-remap-ext-framebuffer-fetch", 2},
    {"--hlsl-auto-binding", 1},
    {"--hlsl-basevertex-baseinstance-binding", 2},
    {"--iterations", 1},
    {"--mask-stage-output-builtin", 1},
    {"--mask-stage-output-location", 2},
    {"--msl-add-shader-input", 4},
    {"--msl-add-shader-output", 4},
    {"--msl-additional-fixed-sample-mask", 1},
    {"--msl-argument-buffer-tier", 1},
    {"--msl-combined-sampler-suffix", 1},
    {"--msl-device-argument-buffer", 1},
    {"--msl-discrete-descriptor-set", 1},
    {"--msl-dynamic-buffer", 2},
    {"--msl-enable-frag-output-mask", 1},
    {"--msl-fixed-subgroup-size", 1},
    {"--msl-inline-uniform-block", 2},
    {"--msl-r32ui-linear-texture-align", 1},
    {"--msl-r32ui-linear-texture-align-constant-id", 1},
    {"--msl-shader-input", 3},
    {"--msl-shader-output", 3},
    {"--msl-version", 1},
    {"--pls-in", 2},
    {"--pls-out", 2},
    {"--remap", 3},
    {"--remap-variable-type", 2},
    {"--rename-entry-point", 3},
    {"--rename-interface-variable", 3},
    {"--set-hlsl-named-vertex-input-semantic", 2},
    {"--set-hlsl-vertex-input-semantic", 2},
    {"--shader-model", 1},
    {"--stage", 1},
    {"--version", 1},
};

/* The format after --reflect is optional, and is any next word that does not start with "--". */
static size_t count_values(const struct strings *arguments, size_t index)
{
    const size_t left = arguments->count - index - 1;
    if (text_equal(arguments->items[index], "--reflect"))
        return left > 0 && text_after(arguments->items[index + 1], "--") == NULL;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (text_equal(arguments->items[index], options[i].name))
            return MIN_OF(options[i].value_count, left);
    }
    return 0;
}

static bool is_uncacheable(const char *word)
{
    return text_after(word, "--help") != NULL || text_equal(word, "--revision") ||
           text_equal(word, "--output") || text_equal(word, "-");
}

static const struct parsed_command *parse(struct arena *arena, struct sources *sources,
                                          const char *folder, const struct strings *arguments)
{
    (void)sources;
    (void)folder;
    struct parsed_command *command = ARENA_NEW(arena, struct parsed_command, 1);
    struct parsed_input input = {.path_effect = ""};
    for (size_t i = 0; i < arguments->count; i++) {
        const char *word = arguments->items[i];
        if (text_equal(word, "--output") && i + 1 < arguments->count && input.outputs.count == 0) {
            const struct expected_output output = {arguments->items[++i], PRODUCT_TEXT, true};
            VEC_PUSH(arena, &input.flags, word);
            word = listed_outputs_add(&input, arena, output, OUTPUT_TEMPORARY, "");
            /* To spirv-cross, "-" is the name of a file. */
            if (text_equal(output.path, "-"))
                input.output.path = "./-";
        } else if (word[0] != '-' && input.source_name == NULL) {
            input.source_name = word;
            word = PLACEHOLDER_SOURCE;
        } else if (word[0] != '-' || is_uncacheable(word)) {
            command->why_not_plain = "the command is not a plain run on one file";
        } else {
            for (size_t left = count_values(arguments, i); left > 0; left--) {
                VEC_PUSH(arena, &input.flags, word);
                word = arguments->items[++i];
            }
        }
        VEC_PUSH(arena, &input.flags, word);
    }
    if (input.source_name == NULL)
        command->why_not_plain = "the input is not a file";
    if (input.outputs.count == 0 && command->why_not_plain == NULL)
        listed_outputs_add(&input, arena, (struct expected_output){"-", PRODUCT_TEXT, true},
                           OUTPUT_ON_STDOUT, "");
    input.output.is_certain = command->why_not_plain == NULL;
    VEC_PUSH(arena, &command->inputs, input);
    return command;
}

static const char *const names[] = {"spirv-cross", NULL};

const struct compiler spirv_cross_tool = {
    .dialect = DIALECT_SPIRV_CROSS,
    .names_in_sdk = names,
    .names_on_path = names,
    .accepts_bom = true,
    .parse = parse,
    .take_flag = spirv_tool_take_flag,
    .apply_flags = spirv_tool_apply_flags,
    .prepare = listed_outputs_prepare,
    .emit = listed_outputs_emit,
};
