#include "proto/platform/self.h"

#include "proto/base/mem.h"
#include "proto/platform/posix/descriptor.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

/* It is in a page that a fork wipes: a child in a new PID namespace may have its parent's number.
 */
struct copy_watch {
    pid_t owner;
};

uint32_t self_id(void)
{
    return (uint32_t)getpid();
}

const char *self_name(void)
{
    return program_invocation_short_name;
}

const char *self_program_path(struct arena *arena)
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

const char *self_library_path(struct arena *arena)
{
    static const char anchor = 0;
    Dl_info info;
    return dladdr(&anchor, &info) != 0 ? file_real_path(arena, info.dli_fname) : NULL;
}

struct file_id self_program_id(struct arena *arena)
{
    const struct stamp stamp = stamp_of_path("/proc/self/exe");
    const char *path = stamp.mode == 0 ? self_program_path(arena) : NULL;
    return path != NULL ? stamp_of_path(path).id : stamp.id;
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
    return descriptor_in_memory(bytes, &file) == 0 && dup2(descriptor_of(file), STDIN_FILENO) >= 0;
}

struct copy_watch *copy_watch_open(void)
{
    struct copy_watch *watch =
        mmap(NULL, sizeof *watch, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mem_check(watch != MAP_FAILED ? watch : NULL);
    madvise(watch, sizeof *watch, MADV_WIPEONFORK);
    watch->owner = getpid();
    return watch;
}

bool copy_watch_check(struct copy_watch *watch)
{
    const pid_t before = watch->owner;
    watch->owner = getpid();
    return watch->owner != before;
}

void copy_watch_close(struct copy_watch *watch)
{
    munmap(watch, sizeof *watch);
}
