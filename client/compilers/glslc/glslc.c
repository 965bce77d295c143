#include "client/compilers/glslc/glslc.h"

#include "client/compilers/glslc/operations.h"
#include "proto/base/path.h"

/*
 * A binary counts as glslc if it holds glslc's `executable_mark`. A script counts as glslc if its
 * arguments name a shader, and either its text mentions glslc or its arguments ask for a .spv file.
 */
static bool recognize(struct arena *arena, struct slice program, const struct strings *arguments)
{
    if (!slice_starts_with(program, SLICE("#!")))
        return slice_contains(program, slice_of(dialect_rules(DIALECT_GLSLC)->executable_mark));
    struct sources sources = {0};
    const struct glslc_command *command =
        glslc_command_of(glslc_command_parse(arena, &sources, "", arguments));
    sources_close(&sources);
    bool has_shader = options_find(&command->flags.options, OPTION_STAGE) != NULL;
    for (size_t i = 0; i < command->inputs.count; i++)
        has_shader |=
            stage_from_extension(path_extension(command->inputs.items[i].name)) != STAGE_NONE;
    const bool asks_for_module = command->flags.problem == NULL && command->output != NULL &&
                                 text_equal(path_extension(command->output), "spv");
    return has_shader && (asks_for_module || slice_contains(program, SLICE("glslc")));
}

static const char *const names[] = {"glslc", NULL};

const struct compiler glslc_compiler = {
    .dialect = DIALECT_GLSLC,
    .names_in_sdk = names,
    .names_on_path = names,
    .writes_depfile_on_error = true,
    .reads_unwritten_heap = true,
    .probe_flags = {(const char *[]){"--target-env=vulkan1.3", "-O"}, 2, 2},
    .no_optimizer_flag = "-O0",
    .recognize = recognize,
    .parse = glslc_command_parse,
    .take_flag = glslc_take_flag,
    .apply_flags = glslc_apply_flags,
    .prepare = glslc_prepare,
    .run_arguments = glslc_run_arguments,
    .read_messages = glslc_read_messages,
    .emit = glslc_emit,
};
