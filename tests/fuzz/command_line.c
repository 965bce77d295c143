/* A line of a commands file, and the command lines of glslc, glslang and shaderd. */
#include "client/commands.h"
#include "client/compilers/dxc/command.h"
#include "client/compilers/glslang/command.h"
#include "client/compilers/glslc/command.h"
#include "client/compilers/slang/command.h"
#include "proto/base/shell.h"
#include "tests/fuzz/fuzz.h"

/* A worker must understand the canonical form of whatever a client has understood. */
static void check_input(struct arena *arena, const struct parsed_input *input)
{
    struct options reparsed = {0};
    assert(options_from_flags(&reparsed, arena, &input->flags));
    const struct strings again = options_to_flags(&reparsed, arena);
    assert(text_equal(shell_join(arena, &input->flags), shell_join(arena, &again)));
    assert(input->output.path[0] != '\0');
}

static void parse_every_way(struct arena *arena, const struct strings *words)
{
    struct sources sources = {0};
    /* A limits file could name any file at all, so the fuzzer is given one from memory only. */
    for (size_t i = 0; i < words->count; i++) {
        const char *path = text_after(words->items[i], "-flimit-file") != NULL
                               ? glslc_option_value(words, &(size_t){i}, "-flimit-file")
                               : NULL;
        if (path != NULL)
            sources_overlay(&sources, path, sources_add(&sources, slice_of(path)));
    }
    const struct parsed_command *glslc = glslc_command_parse(arena, &sources, "", words);
    for (size_t i = 0; glslc->why_not_plain == NULL && i < glslc->inputs.count; i++)
        check_input(arena, &glslc->inputs.items[i]);

    const struct parsed_command *glslang = glslang_command_parse(arena, &sources, "", words);
    assert(glslang->why_not_plain != NULL || (glslang->inputs.items[0].source_name != NULL &&
                                              glslang->inputs.items[0].output.path != NULL));
    const struct parsed_command *dxc = dxc_command_parse(arena, &sources, "", words);
    assert(dxc->why_not_plain != NULL ||
           (dxc->inputs.items[0].source_name != NULL && dxc->inputs.items[0].outputs.count > 0));
    const struct parsed_command *slang = slang_command_parse(arena, &sources, "", words);
    assert(slang->why_not_plain != NULL || slang->inputs.items[0].outputs.count > 0);
    sources_close(&sources);

    struct settings settings = {0};
    cli_parse(&(struct cli){0}, &command_build.syntax, &settings, words);
    settings_close(&settings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct shell_reader reader = {.rest = {(const char *)data, size}};
    struct strings words = {0};
    if (shell_read_line(&reader, &arena, &words) == NULL)
        parse_every_way(&arena, &words);
    arena_close(&arena);
    return 0;
}
