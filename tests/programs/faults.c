/*
 * Preloaded into the daemon, makes its forks and its database's writes fail. The files "fork" and
 * "write" in the folder $FAULTS each hold a percentage, so a test can change them as it goes.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool should_fail(const char *kind)
{
    static atomic_uint calls;
    char path[PATH_MAX];
    char percent[8] = "";
    if (strcmp(program_invocation_short_name, "shaderd") != 0 || getenv("FAULTS") == NULL)
        return false;
    snprintf(path, sizeof path, "%s/%s", getenv("FAULTS"), kind);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    const bool is_read = fd >= 0 && read(fd, percent, sizeof percent - 1) > 0;
    if (fd >= 0)
        close(fd);
    return is_read && (calls++ * 37 + (unsigned)getpid()) % 100 < strtoul(percent, NULL, 10);
}

pid_t fork(void)
{
    const union {
        void *object;
        pid_t (*function)(void);
    } real = {dlsym(RTLD_NEXT, "fork")};
    if (!should_fail("fork"))
        return real.function();
    errno = EAGAIN;
    return -1;
}

ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset)
{
    const union {
        void *object;
        ssize_t (*function)(int, const void *, size_t, off64_t);
    } real = {dlsym(RTLD_NEXT, "pwrite64")};
    if (!should_fail("write"))
        return real.function(fd, bytes, size, offset);
    errno = ENOSPC;
    return -1;
}
