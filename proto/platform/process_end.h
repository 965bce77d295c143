/* How a child process ended. */
#pragma once

#include "proto/base/arena.h"

struct process_end {
    int status;     /* the exit status if `crash` is 0; -1 if other code reaped the child first */
    uint32_t crash; /* the signal or Windows exception that killed the child, or 0 */
    struct slice output;
    struct slice errors;
    uint64_t cpu_us;    /* the child's CPU time, with that of the children it waited for */
    uint64_t spared_us; /* the CPU time of the compiler's start-up, if a fork server saved it */
};

/* Returns a description such as "signal 11 (SIGSEGV, Segmentation fault)". */
const char *process_describe_crash(struct arena *arena, uint32_t crash);
