#include "proto/platform/self.h"

#include <errno.h>
#include <limits.h>
#include <sys/auxv.h>
#include <unistd.h>

const char *self_name(void)
{
    return program_invocation_short_name;
}

const char *self_program_path(struct arena *arena)
{
    /*
     * Unlike realpath(), readlink() still gives the folder after an upgrade replaced the program.
     */
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) > 0)
        return arena_text(arena, self);
    /* Without /proc, fall back on the path that was given to execve(). */
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const char *executed = (const char *)getauxval(AT_EXECFN);
    return executed != NULL ? file_real_path(arena, executed) : NULL;
}

struct file_id self_program_id(struct arena *arena)
{
    const struct stamp stamp = stamp_of_path("/proc/self/exe");
    const char *path = stamp.mode == 0 ? self_program_path(arena) : NULL;
    return path != NULL ? stamp_of_path(path).id : stamp.id;
}
