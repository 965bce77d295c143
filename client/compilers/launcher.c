#include "client/compilers/launcher.h"

#include "client/compilers/glslc_command.h"
#include "proto/base/path.h"

#include <string.h>

enum { MAX_PROGRAM_SIZE = 256 << 20 };

bool launcher_has_compiler_name(const char *path)
{
    const char *name = path_name(path);
    return strstr(name, "glslc") != NULL || strstr(name, "glslang") != NULL ||
           toolchain_ref_is_library(&(struct toolchain_ref){.path = path});
}

/* A script stands for glslc if it is given a shader, and names glslc or is asked for a module. */
static bool script_stands_for_glslc(struct arena *arena, struct slice script,
                                    const struct strings *arguments)
{
    struct sources sources = {0};
    struct glslc_command command;
    glslc_command_parse(&command, arena, &sources, arguments);
    bool has_shader = options_find(&command.flags.options, OPTION_STAGE) != NULL;
    for (size_t i = 0; i < command.inputs.count; i++)
        has_shader |=
            stage_from_extension(path_extension(command.inputs.items[i].name)) != STAGE_NONE;
    sources_close(&sources);
    const bool asks_for_module = command.flags.problem == NULL && command.output != NULL &&
                                 text_equal(path_extension(command.output), "spv");
    return has_shader && (asks_for_module || slice_contains(script, SLICE("glslc")));
}

bool launcher_is_compile(const char *path, const struct strings *arguments)
{
    if (launcher_has_compiler_name(path))
        return true;
    struct arena arena = {0};
    struct slice bytes = SLICE("");
    if (stamp_kind(stamp_of_path(path)) == FILE_REGULAR)
        file_read(&arena, path, MAX_PROGRAM_SIZE, &bytes);
    const bool is_compile = slice_starts_with(bytes, SLICE("#!"))
                                ? script_stands_for_glslc(&arena, bytes, arguments)
                                : slice_contains(bytes, SLICE("glslc: error:"));
    arena_close(&arena);
    return is_compile;
}
