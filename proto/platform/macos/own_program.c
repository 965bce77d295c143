#include "proto/platform/self.h"

#include <libproc.h>
#include <stdlib.h>
#include <unistd.h>

const char *self_name(void)
{
    return getprogname();
}

const char *self_program_path(struct arena *arena)
{
    char path[PROC_PIDPATHINFO_MAXSIZE];
    return proc_pidpath(getpid(), path, sizeof path) > 0 ? arena_text(arena, path) : NULL;
}

struct file_id self_program_id(struct arena *arena)
{
    const char *path = self_program_path(arena);
    return path != NULL ? stamp_of_path(path).id : (struct file_id){0};
}
