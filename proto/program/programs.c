#include "proto/program/programs.h"

#include "build_config.h"
#include "proto/base/path.h"
#include "proto/platform/self.h"

const char *programs_find(struct arena *arena, const char *bin_folder, enum program program)
{
    static const char *const from_bin[] = {
        [PROGRAM_DAEMON] = "shaderd",
        [PROGRAM_CLIENT] = "shaderd-client",
        [PROGRAM_BUILTIN] = BIN_TO_LIBEXEC "/shaderd-builtin",
        [PROGRAM_LOADER] = BIN_TO_LIBEXEC "/shaderd-loader",
        [PROGRAM_DXC_WORKER] = BIN_TO_LIBEXEC "/shaderd-dxc-worker",
        [PROGRAM_SLANG_WORKER] = BIN_TO_LIBEXEC "/shaderd-slang-worker",
        [PROGRAM_VALIDATOR] = BIN_TO_LIBEXEC "/shaderd-validator",
        [PROGRAM_REFLECTOR] = BIN_TO_LIBEXEC "/shaderd-reflector",
        [PROGRAM_FORK_SERVER] = BIN_TO_LIBEXEC "/shaderd-fork-server.so",
    };
    if (bin_folder == NULL) {
        const char *self = self_program_path(arena);
        bin_folder = self != NULL ? path_folder(arena, self) : INSTALLED_BIN_FOLDER;
    }
    return path_normalize(arena, path_resolve(arena, bin_folder,
                                              arena_printf(arena, "%s%s", from_bin[program],
                                                           path_rules.program_suffix)));
}
