#include "proto/platform/self.h"

#include "proto/platform/posix/descriptor.h"
#include "proto/platform/posix/environ.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

uint32_t self_id(void)
{
    return (uint32_t)getpid();
}

const char *self_library_path(struct arena *arena)
{
    static const char anchor = 0;
    Dl_info info;
    return dladdr(&anchor, &info) != 0 ? file_real_path(arena, info.dli_fname) : NULL;
}

const char *self_variable(const char *name)
{
    return getenv(name);
}

struct strings self_environment(struct arena *arena)
{
    struct strings entries = {0};
    for (char **entry = environ; entry != NULL && *entry != NULL; entry++)
        VEC_PUSH(arena, &entries, *entry);
    return entries;
}

bool self_set_input(struct slice bytes)
{
    struct handle file;
    return descriptor_unnamed_file(bytes, &file) == 0 &&
           dup2(descriptor_of(file), STDIN_FILENO) >= 0;
}
