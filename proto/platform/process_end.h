/* How a child process ended. */
#pragma once

#include "proto/base/arena.h"

struct process_end {
    int status;     /* the exit status if `crash` is 0; -1 if another waiter took it */
    uint32_t crash; /* the system's code for what killed the child */
    struct slice output;
    struct slice errors;
    uint64_t cpu_us;    /* the child's CPU time, with that of the children it waited for */
    uint64_t spared_us; /* the CPU time of the start-up that a fork server did for the child */
};

/* Returns a description such as "signal 11 (SIGSEGV, Segmentation fault)". */
const char *process_describe_crash(struct arena *arena, uint32_t crash);
