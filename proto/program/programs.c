#include "proto/program/programs.h"

#include "build_config.h"
#include "proto/base/file.h"
#include "proto/base/path.h"

#include <limits.h>
#include <sys/auxv.h>
#include <unistd.h>

const char *programs_self(struct arena *arena)
{
    /* Unlike realpath(), this still names the folder after an upgrade replaced the program. */
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) > 0)
        return arena_text(arena, self);
    /* Without /proc, there is the path that was given to execve(). */
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const char *executed = (const char *)getauxval(AT_EXECFN);
    return executed != NULL ? file_real_path(arena, executed) : NULL;
}

const char *programs_find(struct arena *arena, const char *bin_folder, enum program program)
{
    static const char *const from_bin[] = {
        [PROGRAM_DAEMON] = "shaderd",
        [PROGRAM_BUILTIN] = BIN_TO_LIBEXEC "/shaderd-builtin",
        [PROGRAM_LOADER] = BIN_TO_LIBEXEC "/shaderd-loader",
        [PROGRAM_VALIDATOR] = BIN_TO_LIBEXEC "/shaderd-validator",
    };
    if (bin_folder == NULL) {
        const char *self = programs_self(arena);
        bin_folder = self != NULL ? path_folder(arena, self) : INSTALLED_BIN_FOLDER;
    }
    return path_normalize(arena, path_resolve(arena, bin_folder, from_bin[program]));
}
