#include "proto/programs.h"

#include "build_config.h"
#include "proto/base/path.h"

#include <limits.h>
#include <unistd.h>

const char *programs_find(struct arena *arena, const char *bin_folder, enum program program)
{
    static const char *const from_bin[] = {
        [PROGRAM_DAEMON] = "shaderd",
        [PROGRAM_BUILTIN] = BIN_TO_LIBEXEC "/shaderd-builtin",
        [PROGRAM_LOADER] = BIN_TO_LIBEXEC "/shaderd-loader",
        [PROGRAM_VALIDATOR] = BIN_TO_LIBEXEC "/shaderd-validator",
    };
    if (bin_folder == NULL) {
        /* Unlike realpath(), this still names the folder after an upgrade replaced the program. */
        char self[PATH_MAX] = "";
        const ssize_t size = readlink("/proc/self/exe", self, sizeof self - 1);
        bin_folder = size > 0 ? path_folder(arena, self) : INSTALLED_BIN_FOLDER;
    }
    return path_normalize(arena, path_resolve(arena, bin_folder, from_bin[program]));
}
