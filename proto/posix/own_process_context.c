#include "proto/process_context.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/limits.h"
#include "proto/platform/posix/scheduling.h"
#include "proto/posix/own_root.h"

#include <stdlib.h>
#include <sys/resource.h>

enum { AMPLE_DESCRIPTORS = 4096, AMPLE_PROCESSES = 16384 };

static uint64_t own_priority(void)
{
    if (scheduling_is_idle())
        return 0;
    const int nice_value = getpriority(PRIO_PROCESS, 0);
    return (uint64_t)(PRIO_MAX - MAX_OF(nice_value, 0));
}

static const char *variable_if_set(const char *name)
{
    const char *value = getenv(name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

struct process_context process_context_of_self(void)
{
    static const struct {
        /* A uint8_t converts to glibc's unsigned enum, and to the int of other systems. */
        uint8_t resource;
        rlim_t ample;
    } limits[] = {
        [ALLOWANCE_STACK] = {RLIMIT_STACK, LIMIT_WORKER_STACK_SIZE},
        [ALLOWANCE_ADDRESS_SPACE] = {RLIMIT_AS, RLIM_INFINITY},
        [ALLOWANCE_DATA] = {RLIMIT_DATA, RLIM_INFINITY},
        [ALLOWANCE_CPU_TIME] = {RLIMIT_CPU, RLIM_INFINITY},
        [ALLOWANCE_FILE_SIZE] = {RLIMIT_FSIZE, RLIM_INFINITY},
        [ALLOWANCE_DESCRIPTORS] = {RLIMIT_NOFILE, AMPLE_DESCRIPTORS},
        [ALLOWANCE_PROCESSES] = {RLIMIT_NPROC, AMPLE_PROCESSES},
    };
    struct process_context own = {
        .root = own_root(),
        .allowances[ALLOWANCE_PRIORITY] = own_priority(),
        .preload = variable_if_set(path_rules.preload_variable),
        .is_audited = variable_if_set("LD_AUDIT") != NULL,
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct rlimit limit = {0};
        getrlimit(limits[i].resource, &limit);
        own.allowances[i] = MIN_OF(limit.rlim_max, limits[i].ample);
        if (i == ALLOWANCE_STACK)
            own.stack_size = limit.rlim_cur;
    }
    return own;
}
