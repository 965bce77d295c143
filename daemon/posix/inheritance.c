#include "daemon/inheritance.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/message.h"
#include "proto/platform/posix/environ.h"
#include "proto/platform/posix/scheduling.h"
#include "proto/platform/process.h"
#include "proto/program/programs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { USUAL_STACK_SIZE = 8 << 20, USUAL_DESCRIPTORS = 4096, TRIAL_TIMEOUT_MS = 5000 };

/*
 * Raises the hard limit to `wanted_hard` if the process is privileged enough, and sets the soft
 * limit as close to `wanted_soft` as the hard limit allows. `resource` is a uint8_t because that
 * converts without a warning both to glibc's unsigned enum and to the int of other C libraries.
 */
static void raise_limit(uint8_t resource, rlim_t wanted_hard, rlim_t wanted_soft)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return;
    if (limit.rlim_max < wanted_hard &&
        setrlimit(resource, &(struct rlimit){limit.rlim_cur, wanted_hard}) == 0)
        limit.rlim_max = wanted_hard;
    limit.rlim_cur = MIN_OF(wanted_soft, limit.rlim_max);
    setrlimit(resource, &limit);
}

void inheritance_shed_limits(void)
{
    static const uint8_t unlimited[] = {RLIMIT_AS, RLIMIT_DATA, RLIMIT_CPU, RLIMIT_FSIZE};
    for (size_t i = 0; i < COUNT_OF(unlimited); i++)
        raise_limit(unlimited[i], RLIM_INFINITY, RLIM_INFINITY);
    raise_limit(RLIMIT_NPROC, 0, RLIM_INFINITY);
    raise_limit(RLIMIT_NOFILE, USUAL_DESCRIPTORS, USUAL_DESCRIPTORS);
    /*
     * Keep the soft stack limit small, because each thread reserves that much address space.
     * Workers raise their own limit.
     */
    raise_limit(RLIMIT_STACK, RLIM_INFINITY, USUAL_STACK_SIZE);

    scheduling_reset();
}

/*
 * Returns whether shaderd's programs can find their libraries only through the library path
 * variable, such as LD_LIBRARY_PATH.
 */
static bool needs_library_path(struct arena *arena)
{
    static const enum program programs[] = {PROGRAM_DAEMON, PROGRAM_BUILTIN, PROGRAM_VALIDATOR};
    const char *const environment[] = {arena_printf(arena, "%s=", path_rules.library_variable)};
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

/*
 * Returns whether the dynamic linker, the C library or a TLS library may read the variable before
 * main() starts.
 */
static bool acts_at_load(const char *name)
{
    static const char *const prefixes[] = {"LD_",    "DYLD_",   "MALLOC_",
                                           "GLIBC_", "GNUTLS_", "OPENSSL_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (text_after(name, prefixes[i]) != NULL)
            return true;
    }
    return false;
}

static bool is_needed(struct arena *arena, const char *name)
{
    if (text_equal(name, path_rules.library_variable))
        return needs_library_path(arena);
    /*
     * Keep LD_PRELOAD, because the daemon may need the preloaded library in order to run in this
     * environment. If a client without a preload connects later, the daemon exits so that this
     * client can start another.
     */
    return text_equal(name, path_rules.preload_variable) || strstr(name, "SAN_") != NULL;
}

static bool is_preloaded(void)
{
    return process_context_of_self().preload != NULL;
}

/*
 * Returns whether the daemon itself reads the variable. Such a variable is removed even when a
 * library is preloaded. Other variables are then kept, because there is no way to know which of
 * them the library reads.
 */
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
        /*
         * Overwrite the variable's original string, which may hold a secret. unsetenv() leaves the
         * string in place, where /proc/PID/environ would show it for as long as the process lives.
         */
        char *value = getenv(others.items[i]);
        unsetenv(others.items[i]);
        if (value != NULL) {
            char *entry = value - strlen(others.items[i]) - 1;
            memset(entry, 0, strlen(entry));
        }
    }
    arena_close(&arena);
}

void inheritance_withhold_preloads(void)
{
    unsetenv(path_rules.preload_variable);
    unsetenv("LD_AUDIT");
}
