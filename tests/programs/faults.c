/*
 * Preloaded into the daemon, makes its forks and its database's writes fail. The files "fork" and
 * "write" in the folder $FAULTS each hold a percentage, so a test can change them as it goes. The
 * file "first forks" holds how many forks fail from the time that it is written.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Returns the number in one of the files, or 0. */
static unsigned long read_setting(const char *kind)
{
    char path[PATH_MAX];
    char number[8] = "";
    if (strcmp(program_invocation_short_name, "shaderd") != 0 || getenv("FAULTS") == NULL)
        return 0;
    snprintf(path, sizeof path, "%s/%s", getenv("FAULTS"), kind);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    const bool is_read = fd >= 0 && read(fd, number, sizeof number - 1) > 0;
    if (fd >= 0)
        close(fd);
    return is_read ? strtoul(number, NULL, 10) : 0;
}

static bool should_fail(const char *kind)
{
    static atomic_uint calls;
    return (calls++ * 37 + (unsigned)getpid()) % 100 < read_setting(kind);
}

static bool should_fail_fork(void)
{
    static atomic_uint forks;
    const unsigned long failing = read_setting("first forks");
    return (failing > 0 && forks++ < failing) || should_fail("fork");
}

pid_t fork(void)
{
    pid_t (*real)(void) = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "fork");
    if (!should_fail_fork())
        return real();
    errno = EAGAIN;
    return -1;
}

/* Newer releases of libuv start a process with this call, and not with fork(). */
int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions,
                const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    __typeof__(posix_spawn) *real = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "posix_spawn");
    return should_fail_fork() ? EAGAIN : real(pid, path, file_actions, attrp, argv, envp);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    if (!should_fail("write"))
        return syscall(SYS_pwrite64, fd, buf, n, offset);
    errno = ENOSPC;
    return -1;
}
