/* The command line of spirv-opt: passes and options, one input, and "-o OUTPUT". */
#include "client/compilers/listed_outputs.h"
#include "client/compilers/spirv_tools/flags.h"
#include "client/compilers/spirv_tools/spirv_tools.h"
#include "proto/base/mem.h"
#include "proto/placeholders.h"

/* Returns whether the option reads another file, reports times, or makes no module. */
static bool is_uncacheable(const char *word)
{
    static const char *const prefixes[] = {"-Oconfig", "--time-report", "--version", "--help",
                                           "-h"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (text_after(word, prefixes[i]) != NULL)
            return true;
    }
    return false;
}

/* Returns whether the pass may have its value in the next word. */
static bool takes_next_word(const char *word)
{
    static const char *const passes[] = {"--set-spec-const-default-value", "--loop-fission",
                                         "--loop-fusion", "--loop-unroll-partial",
                                         "--loop-peeling-threshold"};
    const struct strings all = strings_over(passes, COUNT_OF(passes));
    return strings_contain(&all, word);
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
        const bool has_next = i + 1 < arguments->count;
        if (text_equal(word, "-o") && has_next && input.outputs.count == 0) {
            /* The input may be a library with no entry point, and the output is then one too. */
            const struct expected_output output = {arguments->items[++i], PRODUCT_UNLINKED, true};
            VEC_PUSH(arena, &input.flags, word);
            word = text_equal(output.path, "-") ? output.path : placeholder_for_output(arena, 0);
            listed_outputs_add(&input, arena, output,
                               text_equal(output.path, "-") ? OUTPUT_ON_STDOUT : OUTPUT_TEMPORARY,
                               "");
        } else if (takes_next_word(word) && has_next) {
            VEC_PUSH(arena, &input.flags, word);
            word = arguments->items[++i];
        } else if (word[0] != '-' && input.source_name == NULL) {
            input.source_name = word;
            word = PLACEHOLDER_SOURCE;
        } else if (word[0] != '-' || word[1] == '\0' || text_equal(word, "-o") ||
                   is_uncacheable(word)) {
            command->why_not_plain = "the command is not a plain run on one file";
        }
        VEC_PUSH(arena, &input.flags, word);
    }
    if (input.source_name == NULL)
        command->why_not_plain = "the input is not a file";
    input.output.is_certain = command->why_not_plain == NULL;
    /* A command that asks for help or the version succeeds without a module, so expect none. */
    if (strings_contain(arguments, "--version") || strings_contain(arguments, "--help") ||
        strings_contain(arguments, "-h"))
        input.output.product = PRODUCT_NONE;
    VEC_PUSH(arena, &command->inputs, input);
    return command;
}

static const char *const names[] = {"spirv-opt", NULL};

const struct compiler spirv_opt_tool = {
    .dialect = DIALECT_SPIRV_OPT,
    .names_in_sdk = names,
    .names_on_path = names,
    .accepts_bom = true,
    .parse = parse,
    .take_flag = spirv_tool_take_flag,
    .apply_flags = spirv_tool_apply_flags,
    .prepare = listed_outputs_prepare,
    .emit = listed_outputs_emit,
};
