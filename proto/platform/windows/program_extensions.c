/* The part of file.h that depends on the environment: PATHEXT. */
#include "proto/base/path.h"
#include "proto/platform/file.h"
#include "proto/platform/self.h"

const char *file_complete_program(struct arena *arena, const char *path)
{
    if (file_is_program(path) || path_is_library(path))
        return path;
    const char *extensions = self_variable("PATHEXT");
    struct slice rest = slice_of(extensions != NULL ? extensions : ".com;.exe;.bat;.cmd");
    for (struct slice extension; slice_split(&rest, ';', &extension);) {
        const char *candidate = arena_printf(
            arena, "%s%s", path, path_fold_case(arena, arena_copy(arena, extension).data));
        if (file_is_program(candidate))
            return candidate;
    }
    return path;
}
