/* Describes a process that is to be started. */
#pragma once

#include "proto/base/arena.h"

struct process_spec {
    struct strings arguments;   /* the first is the program's path */
    const char *name;           /* argv[0]; null to use the program's path */
    struct strings environment; /* NAME=VALUE, added to this process's environment */
    const struct slice *input;  /* standard input; null to inherit this process's */
    const char *folder;         /* the working folder; null to inherit this process's */
};
