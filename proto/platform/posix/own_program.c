/*
 * POSIX has no call that names the running program's file, so this code looks argv[0] up as a shell
 * would.
 */
#include "proto/base/path.h"
#include "proto/platform/self.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char *started_as = "";
static char program_path[PATH_MAX];

static bool try_path(const char *path)
{
    return stamp_kind(stamp_of_path(path)) == FILE_REGULAR && file_is_program(path) &&
           realpath(path, program_path) != NULL;
}

/*
 * This function runs before main(), because main() may change the working folder or PATH. For an
 * address in the program itself, dladdr() gives argv[0].
 */
__attribute__((constructor)) static void find_program(void)
{
    Dl_info info;
    if (dladdr(&started_as, &info) == 0)
        return;
    started_as = info.dli_fname;
    if (strchr(started_as, '/') != NULL) {
        try_path(started_as);
        return;
    }
    struct arena arena = {0};
    const char *folders = self_variable("PATH");
    struct slice rest = slice_of(folders != NULL ? folders : "");
    for (struct slice folder; slice_split(&rest, path_rules.list_separator, &folder);) {
        if (try_path(path_resolve(&arena, arena_copy(&arena, folder).data, started_as)))
            break;
    }
    arena_close(&arena);
}

const char *self_name(void)
{
    return path_name(started_as);
}

const char *self_program_path(struct arena *arena)
{
    return program_path[0] != '\0' ? arena_text(arena, program_path) : NULL;
}

struct file_id self_program_id(struct arena *arena)
{
    (void)arena;
    return stamp_of_path(program_path).id;
}
