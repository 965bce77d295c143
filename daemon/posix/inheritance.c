#include "daemon/inheritance.h"

#include "proto/base/mem.h"
#include "proto/message.h"
#include "proto/platform/process.h"
#include "proto/program/programs.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { USUAL_STACK_SIZE = 8 << 20, USUAL_DESCRIPTORS = 4096, TRIAL_TIMEOUT_MS = 5000 };
enum { IO_OF_A_PROCESS = 1, IO_CLASS_NONE = 0 };

/* Only a privileged process can raise the hard limit. */
static void raise_limit(int resource, rlim_t wanted_hard, rlim_t wanted_soft)
{
    struct rlimit limit;
    if (syscall(SYS_prlimit64, 0, resource, NULL, &limit) != 0)
        return;
    if (limit.rlim_max < wanted_hard &&
        syscall(SYS_prlimit64, 0, resource, &(struct rlimit){limit.rlim_cur, wanted_hard}, NULL) ==
            0)
        limit.rlim_max = wanted_hard;
    limit.rlim_cur = MIN_OF(wanted_soft, limit.rlim_max);
    syscall(SYS_prlimit64, 0, resource, &limit, NULL);
}

void inheritance_shed_limits(void)
{
    static const int unlimited[] = {RLIMIT_AS, RLIMIT_DATA, RLIMIT_CPU, RLIMIT_FSIZE};
    for (size_t i = 0; i < COUNT_OF(unlimited); i++)
        raise_limit(unlimited[i], RLIM_INFINITY, RLIM_INFINITY);
    raise_limit(RLIMIT_NPROC, 0, RLIM_INFINITY);
    raise_limit(RLIMIT_NOFILE, USUAL_DESCRIPTORS, USUAL_DESCRIPTORS);
    /* Each thread reserves this much. Workers raise their own. */
    raise_limit(RLIMIT_STACK, RLIM_INFINITY, USUAL_STACK_SIZE);

    setpriority(PRIO_PROCESS, 0, 0);
    syscall(SYS_sched_setscheduler, 0, SCHED_OTHER, &(struct sched_param){0});
    syscall(SYS_ioprio_set, IO_OF_A_PROCESS, 0, IO_CLASS_NONE);
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
}

/* Whether shaderd is installed so that its own libraries are found only through the variable. */
static bool needs_library_path(struct arena *arena)
{
    static const enum program programs[] = {PROGRAM_DAEMON, PROGRAM_BUILTIN, PROGRAM_VALIDATOR};
    static const char *const environment[] = {"LD_LIBRARY_PATH="};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        const char *const arguments[] = {programs_find(arena, NULL, programs[i]), "--version"};
        const struct process_spec spec = {
            .arguments = strings_over(arguments, COUNT_OF(arguments)),
            .environment = strings_over(environment, COUNT_OF(environment)),
        };
        struct process_end end;
        if (process_run(arena, &spec, TRIAL_TIMEOUT_MS, &end) == 0 && end.status != EXIT_SUCCESS &&
            end.status != WORKER_EXIT_CANNOT_START)
            return true;
    }
    return false;
}

/* The dynamic linker, the C library and the TLS libraries read these before main(). */
static bool acts_at_load(const char *name)
{
    static const char *const prefixes[] = {"LD_", "MALLOC_", "GLIBC_", "GNUTLS_", "OPENSSL_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (text_after(name, prefixes[i]) != NULL)
            return true;
    }
    return false;
}

static bool is_needed(struct arena *arena, const char *name)
{
    if (text_equal(name, "LD_LIBRARY_PATH"))
        return needs_library_path(arena);
    /* A preload may be what lets the daemon run here. A client without one replaces the daemon. */
    return text_equal(name, "LD_PRELOAD") || strstr(name, "SAN_") != NULL;
}

static bool is_preloaded(void)
{
    return circumstances_of_self().preload != NULL;
}

/* What a preloaded library reads cannot be known, so it is left all that the daemon does not. */
static bool is_read_by_daemon(const char *name)
{
    return strcasestr(name, "_proxy") != NULL || strstr(name, "TMPDIR") != NULL ||
           text_after(name, "SSL_") != NULL || text_after(name, "SHADERD_") != NULL ||
           text_after(name, "XDG_") != NULL || text_equal(name, "HOME");
}

void inheritance_shed_environment(char **argv)
{
    struct arena arena = {0};
    const bool keeps_unknown = is_preloaded();
    struct strings loaded = {0};
    struct strings others = {0};
    for (char **entry = environ; *entry != NULL; entry++) {
        const char *name = arena_copy(&arena, (struct slice){*entry, strcspn(*entry, "=")}).data;
        if (is_needed(&arena, name))
            continue;
        if (acts_at_load(name))
            VEC_PUSH(&arena, &loaded, name);
        else if (!keeps_unknown || is_read_by_daemon(name))
            VEC_PUSH(&arena, &others, name);
    }
    for (size_t i = 0; i < loaded.count; i++)
        unsetenv(loaded.items[i]);
    if (loaded.count > 0)
        execv(argv[0], argv);
    for (size_t i = 0; i < others.count; i++) {
        /* /proc shows the original text for as long as the process lives, and it holds secrets. */
        char *value = getenv(others.items[i]);
        unsetenv(others.items[i]);
        if (value != NULL) {
            char *entry = value - strlen(others.items[i]) - 1;
            explicit_bzero(entry, strlen(entry));
        }
    }
    arena_close(&arena);
}

void inheritance_withhold_preloads(void)
{
    unsetenv("LD_PRELOAD");
    unsetenv("LD_AUDIT");
}
